import { lineOn } from "../../../domain/findings/anchor.ts";
import type { Finding } from "../../../domain/findings/types.ts";
import type { ShownFile } from "../../use-cases/pull-diff.ts";
import type { Highlight } from "../highlighting/highlighter.ts";
import { whole } from "../parts/basics.tsx";
import { colored, Diff, FileBox, type Line, linesOf } from "../parts/diff.tsx";
import { FindingCard, type PullScope } from "./finding.tsx";

/** The head may have moved since the review, so the text must agree as well as the number. */
function isAbout(finding: Finding, line: Line): boolean {
  const isAnchor = (each: Line) => lineOn(finding.side, each) === finding.line && each.text === line.text;
  return finding.state !== "fixed" && isAnchor(line) && finding.excerpt.some(isAnchor);
}

/** `from` is the first line shown, and is set only when the page shows this file alone. */
export async function changedFile(
  file: ShownFile,
  findings: Finding[],
  { scope, highlight, from }: { scope: PullScope; highlight: Highlight; from: number | undefined },
) {
  const lines = await colored(highlight, file.path, linesOf(file.hunks));
  const own = findings.filter(({ path }) => path === file.path);
  const unplaced = own.filter((finding) => !lines.some((line) => isAbout(finding, line)));
  const excerpts = await Promise.all(
    unplaced.map(({ state, excerpt }) => colored(highlight, file.path, state === "open" ? excerpt : [])),
  );
  const card = (finding: Finding) => <FindingCard finding={finding} scope={scope} />;
  const rest = scope.address({ file: file.path, from: from === undefined ? 1 : from + lines.length });
  return (
    <FileBox file={file}>
      {unplaced.map((finding, index) => (
        <>
          <Diff lines={excerpts[index] ?? []} />
          {card(finding)}
        </>
      ))}
      <Diff lines={lines} under={(line) => own.filter((finding) => isAbout(finding, line)).map(card)} />
      {file.left > 0 && (
        <p class="gap">
          <a href={rest}>Show more of this diff ({whole(file.left)} lines left)</a>
        </p>
      )}
    </FileBox>
  );
}
