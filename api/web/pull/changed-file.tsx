import type { FileDiff } from "../../../domain/diff/types.ts";
import type { Finding } from "../../../domain/findings/types.ts";
import { whole } from "../parts/basics.tsx";
import { colored, Diff, FileBox, type Line, linesOf } from "../parts/diff.tsx";
import { pullPath, withQuery } from "../paths.ts";
import { FindingCard, type PullScope } from "./finding.tsx";

const LINES_AMONG_OTHERS = 200;
const LINES_ALONE = 1000;

/** The head may have moved since the review, so the text must agree as well as the number. */
function isAbout(finding: Finding, line: Line): boolean {
  const side = finding.side === "LEFT" ? "oldLine" : "newLine";
  if (finding.state === "fixed" || line[side] !== finding.line) return false;
  return finding.excerpt.some((seen) => seen[side] === finding.line && seen.text === line.text);
}

/** `from` is the first line to show of a file that has the page to itself. */
export async function changedFile(file: FileDiff, findings: Finding[], scope: PullScope, from?: number) {
  const all = linesOf(file.hunks);
  const [start, end] = from === undefined ? [0, LINES_AMONG_OTHERS] : [from - 1, from - 1 + LINES_ALONE];
  const lines = await colored(file.path, all.slice(start, end));
  const own = findings.filter(({ path }) => path === file.path);
  const apart = own.filter((finding) => !lines.some((line) => isAbout(finding, line)));
  const excerpts = await Promise.all(
    apart.map(({ state, excerpt }) => colored(file.path, state === "open" ? excerpt : [])),
  );
  const card = (finding: Finding) => <FindingCard finding={finding} scope={scope} />;
  const rest = withQuery(pullPath(scope.pull, scope.pull.number), {
    file: file.path,
    from: from === undefined ? 1 : end + 1,
  });
  return (
    <FileBox file={file}>
      {apart.map((finding, index) => (
        <>
          <Diff lines={excerpts[index] ?? []} />
          {card(finding)}
        </>
      ))}
      <Diff lines={lines} under={(line) => own.filter((finding) => isAbout(finding, line)).map(card)} />
      {end < all.length && (
        <p class="gap">
          <a href={rest}>Show more of this diff ({whole(all.length - end)} lines left)</a>
        </p>
      )}
    </FileBox>
  );
}
