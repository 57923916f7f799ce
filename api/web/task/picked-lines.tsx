import { useContext } from "preact/hooks";
import type { Fields } from "../page.ts";
import { type ColoredLine, Diff } from "../parts/diff.tsx";
import { Field, Form, RefusedForm, Submit } from "../parts/form.tsx";

function Tick({ line }: { line: number }) {
  const name = `line${line}`;
  const wasTicked = useContext(RefusedForm)?.fields[name] !== undefined;
  return <input type="checkbox" name={name} checked={wasTicked} aria-label={`Comment on line ${line}`} />;
}

/** A diff whose new lines can be ticked. The stylesheet shows the comment's box once one is. */
export function PickedLines({ run, path, lines }: { run: number; path: string; lines: ColoredLine[] }) {
  return (
    <Form name="commentOnPatch" about={{ run: String(run), path }}>
      <Diff lines={lines} beside={({ newLine }) => newLine !== null && <Tick line={newLine} />} />
      <div class="on-lines">
        <Field name="body" label="Comment on these lines" kind="area" required />
        <Submit>Comment</Submit>
      </div>
    </Form>
  );
}

/** From the first ticked line to the last. */
export function tickedRange(fields: Fields): string | undefined {
  const ticked = Object.keys(fields).flatMap((name) => /^line(\d+)$/.exec(name)?.[1] ?? []);
  return ticked.length > 0 ? `${ticked[0]}-${ticked.at(-1)}` : undefined;
}
