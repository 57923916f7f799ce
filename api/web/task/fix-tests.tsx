import { testTitle } from "../../../domain/fix/test-report.ts";
import { Badge, Entry, Rows } from "../parts/basics.tsx";
import type { TaskView } from "../parts/task-rows.tsx";

type Tests = NonNullable<TaskView["runs"][number]["tests"]>;

const TONES = { passed: "good", failed: "bad", faulted: "bad", inconclusive: "warn", not_run: "warn" };

/** What Assay ran on a patch. */
export function FixTests({ tests: { status, summary, results, notes } }: { tests: Tests }) {
  return (
    <>
      <p class={`notice ${TONES[status]}`}>
        <strong>{summary}</strong> {notes.join(" ")}
      </p>
      <Rows items={results}>
        {(test) => (
          <>
            <Entry title={testTitle(test)}>
              <code>{test.command}</code> {test.detail}.
            </Entry>
            <Badge state={test.result} />
          </>
        )}
      </Rows>
      {results
        .filter(({ output }) => output !== "")
        .map((test) => (
          <details class="fold" open={test.result === "failed"}>
            <summary>{testTitle(test)} printed</summary>
            <pre>{test.output}</pre>
          </details>
        ))}
    </>
  );
}
