import { lineOn } from "../../../domain/findings/anchor.ts";
import { isSuggestionTested } from "../../../domain/findings/evidence-text.ts";
import { type Finding, linesText } from "../../../domain/findings/types.ts";
import { showControls } from "../../../domain/markdown/characters.ts";
import { Badge } from "../parts/basics.tsx";

/** Empty unless the excerpt holds every one of them. */
function replacedLines({ excerpt, side, line: last, startLine }: Finding): string[] {
  const first = startLine ?? last;
  const lines = excerpt.filter((line) => {
    const number = lineOn(side, line) ?? 0;
    return first <= number && number <= last;
  });
  return lines.length === last - first + 1 ? lines.map(({ text }) => showControls(text)) : [];
}

export function Suggestion({ finding }: { finding: Finding }) {
  if (finding.suggestion === null) return null;
  const replaced = replacedLines(finding);
  return (
    <figure class="suggestion">
      <figcaption class="muted">
        Suggested change, in place of {linesText(finding)} {isSuggestionTested(finding) && <Badge state="tested" />}
      </figcaption>
      {replaced.length > 0 && <del>{replaced.join("\n")}</del>}
      <pre>{finding.suggestion || "(remove these lines)"}</pre>
    </figure>
  );
}
