import { type Check, completedCheck } from "../check.ts";
import type { PreMergeResult } from "../config/pre-merge.ts";
import type { BlockOn } from "../evidence/types.ts";
import { isExcused } from "../findings/evidence-text.ts";
import type { DismissalNote, Finding } from "../findings/types.ts";
import { fitMarkdown } from "../markdown/fit.ts";
import { plainText } from "../markdown/text.ts";
import type { Failure } from "../run.ts";
import type { Usage } from "../spend/budget.ts";
import { paragraphs, section, shortSha } from "../wording.ts";
import { environmentText, logsText } from "./environment-text.ts";
import type { ReviewResult } from "./result.ts";
import { renderSkipped, verdictOf } from "./verdict.ts";

export const MAX_BODY = 65_000;

/** A pull request's latest review with any dismissals since. Its check and its summary comment are made from this. */
export interface ReviewStatus {
  sha: string;
  summary: string;
  gap: Failure | null;
  findings: Finding[];
  result: ReviewResult;
  usage: Usage;
  payer: string | null;
  /** The page with the full text, linked from a comment that had to be cut. */
  url: string | null;
}

export function verdictOn({ gap, findings, result }: Pick<ReviewStatus, "gap" | "findings" | "result">) {
  return verdictOf({
    gap,
    findings,
    coverage: result.coverage ?? [],
    preMerge: result.preMerge,
    blockOn: result.blockOn,
  });
}

export function headline(status: Pick<ReviewStatus, "gap" | "findings" | "result">): string {
  return paragraphs(
    `**${plainText(verdictOn(status).title)}**`,
    plainText(status.gap?.message ?? ""),
    excusedText(status.findings, status.result.blockOn),
  );
}

/** Why a check can pass with blocking findings in its title. */
export function excusedText(findings: Finding[], blockOn: BlockOn | undefined): string {
  const ids = findings.filter((each) => each.state === "open" && isExcused(each, blockOn)).map(({ id }) => id);
  if (ids.length === 0) return "";
  const why = ids.length === 1 ? "does not fail the check: it was" : "do not fail the check: they were";
  return `${ids.join(", ")} ${why} not reproduced, and \`block_on\` is set to \`reproduced\`.`;
}

export function signature({ sha, payer }: Pick<ReviewStatus, "sha" | "payer">): string {
  return `Reviewed ${shortSha(sha)}${payer ? ` using ${plainText(payer)}'s model key` : ""}.`;
}

const doneBy =
  (verb: string) =>
  ({ by, reason }: DismissalNote) =>
    plainText(`${verb} by ${by}${reason ? `: ${reason.replace(/\s+/g, " ")}` : "."}`);

export const dismissalText = doneBy("Dismissed");
export const reopeningText = doneBy("Reopened");

export function notesText(notes: string[]): string {
  return paragraphs(...notes.map((note) => `⚠️ ${plainText(note)}`));
}

export function preMergeLine({ name, mode, passed, reason }: PreMergeResult): string {
  const mark = passed ? "✅" : mode === "error" ? "❌" : "⚠️";
  return `${mark} ${plainText(`${name}${passed || reason === "" ? "" : `: ${reason}`}`.replace(/\s+/g, " "))}`;
}

export function preMergeText(results: PreMergeResult[]): string {
  return section("**Pre-merge checks**", results.map((result) => `- ${preMergeLine(result)}`).join("\n"));
}

/** The check of a review that got an answer. */
export function verdictCheck(status: ReviewStatus): Check {
  const { gap, result, findings } = status;
  const { conclusion, title } = verdictOn(status);
  const summary = paragraphs(
    plainText(gap?.message ?? ""),
    excusedText(status.findings, result.blockOn),
    status.summary,
    notesText(result.notes),
    preMergeText(result.preMerge),
    environmentText(result.environment),
    logsText(result.environment),
    findings
      .flatMap(({ id, dismissals = [] }) => dismissals.map((note) => `- ${id}: ${dismissalText(note)}`))
      .join("\n"),
    renderSkipped(result.skipped),
  );
  return completedCheck(conclusion, title, fitMarkdown(summary, MAX_BODY, status.url));
}
