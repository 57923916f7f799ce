import type { Finding } from "../../../domain/findings/types.ts";
import { overrideWarning } from "../../../domain/pull/shown-check.ts";
import type { ReviewResult } from "../../../domain/review/result.ts";
import { excusedText } from "../../../domain/review/summary-and-check.ts";
import type { RepositoryRef } from "../../access.ts";
import type { PullStatus } from "../../use-cases/pull-status.ts";
import { Badge, Card, checkState, toneOf } from "../parts/basics.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { RunResult } from "../parts/run-result.tsx";
import { pullPath } from "../paths.ts";

interface Props {
  repository: RepositoryRef;
  status: PullStatus;
  isOpen: boolean;
  review: { summary: string | null; result: ReviewResult } | null;
  findings: Finding[];
  allSkippedAt: string | undefined;
}

/** With such a title, the check's text only repeats what the card shows anyway. */
const PLAIN_VERDICT = /^(No findings|\d+ blocking, \d+ not blocking findings)?(; )?(\d+ pre-merge checks? failed)?$/;

export function CheckCard({ repository, status, isOpen, review, findings, allSkippedAt }: Props) {
  const { check, shared, override, whyUnreviewed } = status;
  const state = check ? checkState(check) : "not_reviewed";
  const title = check ? `${check.name}: ${check.output.title}` : "This commit has no review";
  const details = check?.output.summary;
  const excused = review?.summary && excusedText(findings, review.result.blockOn);
  return (
    <Card id="check" title={title} aside={<Badge state={state} />} look={`check ${toneOf(state)}`}>
      {whyUnreviewed && <p class="muted">{whyUnreviewed}</p>}
      {shared && isOpen && (
        <p class="notice warn">
          <a href={pullPath(repository, shared.from)}>Pull request #{shared.from}</a> shares this commit, and a commit
          has one check. That now says: {shared.check.output.title}
        </p>
      )}
      {override && isOpen && <p class="muted">{overrideWarning(override)}</p>}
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
