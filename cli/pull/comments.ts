import { renderComment, renderFindingList } from "../../domain/findings/render.ts";
import type { Finding } from "../../domain/findings/types.ts";
import { fitMarkdown } from "../../domain/markdown/fit.ts";
import { plainText } from "../../domain/markdown/text.ts";
import { openFindings, type Report } from "../../domain/report.ts";
import { MAX_BODY } from "../../domain/review/summary-and-check.ts";
import { summaryComment } from "../../domain/review/summary-comment.ts";
import { paragraphs, pluralize, section, shortSha } from "../../domain/wording.ts";
import type { EarlierReview } from "./earlier-findings.ts";
import { hideFindings } from "./hidden-findings.ts";

/** What the hidden block and the summary's main text leave of a comment. */
const MAX_LIST_LENGTH = 18_000;

export function threadText(finding: Finding, { details, reviewedSha }: Report, isPlain: boolean): string {
  const opening = paragraphs(
    hideFindings(reviewedSha, [finding]),
    finding.state === "fixed" && `✅ Fixed in ${shortSha(reviewedSha ?? "")}.`,
  );
  const limit = MAX_BODY - opening.length - 2;
  return paragraphs(opening, renderComment(finding, null, { blockOn: details?.blockOn, isPlain, limit }));
}

/** The body of the review that carries new threads. `count` is 0 if the forge rejected them all. */
export function reviewText(count: number, sha: string): string {
  const news = count > 0 ? pluralize(count, "new inline finding") : "new findings in its summary";
  return paragraphs(hideFindings(sha, []), `Assay has ${news} at ${shortSha(sha)}.`);
}

/** The summary after a review that failed. It keeps what the last one held. */
export function failureText({ check, run }: Report, earlier: EarlierReview, sha: string): string {
  const kept = earlier.findings.flatMap(({ finding, thread }) => (thread ? [] : finding));
  const failure = [`**${plainText(check.output.title)}**`, plainText(run.error ?? "")];
  return paragraphs(hideFindings(earlier.sha, kept), ...failure, `${shortSha(sha)} has not been reviewed.`);
}

/** Findings that are not `inline` have no thread, so the summary shows and keeps them. */
export function summaryText(
  { details, files, findings, run, summary }: Required<Pick<Report, "details">> & Report,
  sha: string,
): string {
  const own = findings.filter(({ inline }) => !inline);
  const hidden = hideFindings(sha, own);
  const open = openFindings({ findings: own });
  const list = fitMarkdown(renderFindingList(open, details.blockOn, MAX_LIST_LENGTH), MAX_LIST_LENGTH, null);
  const status = {
    sha,
    summary,
    gap: run.error === null ? null : { title: "The review is incomplete", message: run.error },
    findings,
    result: { ...details, ...files, unchanged: 0, related: [], leftToday: null },
    usage: run.usage,
    payer: null,
    url: null,
  };
  const extra = section("**Findings with no inline comment**", list);
  return paragraphs(hidden, summaryComment(status, extra, MAX_BODY - hidden.length - 2));
}
