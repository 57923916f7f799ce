import type { Check } from "../../../domain/check.ts";
import type { Finding } from "../../../domain/findings/types.ts";
import type { ReviewResult } from "../../../domain/review/result.ts";
import { excusedText } from "../../../domain/review/summary-and-check.ts";
import { Badge, Card, checkState, toneOf } from "../parts/basics.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { RunResult } from "../parts/run-result.tsx";

interface Props {
  check: Check | undefined;
  review: { summary: string | null; result: ReviewResult } | null;
  findings: Finding[];
  allSkippedAt: string | undefined;
  /** What to do while there is no check. */
  advice: string;
}

/** With such a title, the check's text only repeats what the card shows anyway. */
const PLAIN_VERDICT = /^(No findings|\d+ blocking, \d+ not blocking findings)?(; )?(\d+ pre-merge checks? failed)?$/;

export function CheckCard({ check, review, findings, allSkippedAt, advice }: Props) {
  const state = check ? checkState(check) : "not_reviewed";
  const title = check ? `${check.name}: ${check.output.title}` : "This commit has no review";
  const details = check?.output.summary;
  const excused = review?.summary && excusedText(findings, review.result.blockOn);
  return (
    <Card title={title} aside={<Badge state={state} />} look={`check ${toneOf(state)}`}>
      {!check && <p class="muted">{advice}</p>}
      {excused && <Markdown text={excused} />}
      {review?.summary ? <Markdown text={review.summary} /> : details && <Markdown text={details} />}
      {review?.summary && details && (
        <details class="fold" open={!PLAIN_VERDICT.test(check.output.title)}>
          <summary>What the check says</summary>
          <Markdown text={details} />
        </details>
      )}
      {review && <RunResult result={review.result} allSkippedAt={allSkippedAt} />}
    </Card>
  );
}
