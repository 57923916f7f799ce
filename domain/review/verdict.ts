import { type Check, type Conclusion, completedCheck } from "../check.ts";
import { groupBy } from "../collections.ts";
import { failedPreMerge, type PreMergeResult } from "../config/pre-merge.ts";
import { type SkippedFile, unreadFirst } from "../diff/types.ts";
import type { BlockOn } from "../evidence/types.ts";
import type { Finding } from "../findings/types.ts";
import { codeSpan, plainText } from "../markdown/text.ts";
import type { Failure } from "../run.ts";
import { pluralize, section } from "../wording.ts";
import { type Coverage, isRead, skippedFiles, unreadFiles } from "./coverage.ts";

const MAX_LISTED = 100;
export const UNFINISHED =
  "The agent stopped before it had finished. Raise the limit on requests, tokens, dollars or time, or split the change.";
const UNREADABLE_ADVICE =
  "Split the change, raise the limits, or mark files that need no review as linguist-generated in the base branch's .gitattributes.";

interface VerdictInput {
  coverage: Coverage;
  /** What else keeps the review from being complete. */
  gap: Failure | null;
  findings: Finding[];
  preMerge: PreMergeResult[];
  blockOn?: BlockOn;
}

/** Decides a review's check. It passes only if coverage is complete, pre-merge checks pass and nothing blocking is open. */
export function verdictOf(input: VerdictInput): { conclusion: "success" | "failure"; title: string } {
  const { coverage, findings } = input;
  const gap = input.gap ?? findGap(coverage, [], []);
  const failed = failedPreMerge(input.preMerge).length;
  const passes = !gap && failed === 0 && !findings.some((finding) => blocks(finding, input.blockOn));
  const title = [
    findingCounts(findings),
    failed > 0 && `${pluralize(failed, "pre-merge check")} failed`,
    gap?.title ?? nothingRead(coverage),
  ];
  return { conclusion: passes ? "success" : "failure", title: title.filter(Boolean).join("; ") || "No findings" };
}

function nothingRead(coverage: Coverage): string | null {
  if (coverage.length === 0 || coverage.some(isRead)) return null;
  const reasons = [...groupBy(skippedFiles(coverage), ({ reason }) => reason)].map(
    ([reason, { length: count }]) =>
      `${pluralize(count, "file")} skipped (${reason === "excluded" ? "excluded by path_filters" : reason})`,
  );
  return `No file was read: ${reasons.join(", ")}`;
}

function findingCounts(findings: Finding[]): string | null {
  const open = findings.filter((finding) => finding.state === "open");
  const blocking = open.filter((finding) => finding.severity === "blocking").length;
  return open.length === 0 ? null : `${blocking} blocking, ${open.length - blocking} not blocking findings`;
}

/** Whether the finding fails the check. */
export function blocks({ state, severity, isOpinion }: Finding, blockOn: BlockOn = "any"): boolean {
  return state === "open" && severity === "blocking" && !(blockOn === "reproduced" && isOpinion);
}

/** What keeps a finished review from being complete, if anything does. */
export function findGap(coverage: Coverage, malformed: string[], failures: Failure[]): Failure | null {
  const unread = unreadFiles(coverage);
  const gaps: Failure[] = [];
  if (unread.length > 0) {
    const title = `${pluralize(unread.length, "file")} left unread`;
    const names = unread.slice(0, 3).map(({ path, reason }) => `${JSON.stringify(path)} (${reason})`);
    const list = [...names, ...(unread.length > names.length ? ["and more"] : [])].join(", ");
    const isUnfinished = failures.length === 0 && unread.some(({ reason }) => reason === "not reviewed");
    const isUnfit = unread.some(({ reason }) => reason !== "not reviewed");
    const sentences = [`${title}: ${list}.`, isUnfinished && UNFINISHED, isUnfit && UNREADABLE_ADVICE];
    gaps.push({ title, message: sentences.filter(Boolean).join(" ") });
  }
  if (malformed.length > 0) {
    const title = `${pluralize(malformed.length, "malformed finding")} lost`;
    const reasons = malformed.slice(0, 5).join("; ").replace(/\.$/, "");
    gaps.push({ title, message: `${title}: ${reasons}. Review the change again.` });
  }
  gaps.push(...new Map(failures.map((failure) => [failure.title, failure])).values());
  if (gaps.length === 0) return null;
  return { title: gaps.map((gap) => gap.title).join(", "), message: gaps.map((gap) => gap.message).join(" ") };
}

export function failureCheck(conclusion: Exclude<Conclusion, "success" | "neutral">, failure: Failure): Check {
  return completedCheck(conclusion, failure.title, plainText(failure.message));
}

/** The items of a Markdown list of files, cut short if there are many. */
export function fileRows<File>(files: File[], textOf: (file: File) => string): string[] {
  const rows = files.slice(0, MAX_LISTED).map((file) => `- ${textOf(file)}`);
  return files.length > MAX_LISTED ? [...rows, `- and ${pluralize(files.length - MAX_LISTED, "more file")}`] : rows;
}

export function renderSkipped(skipped: SkippedFile[]): string {
  const rows = fileRows(unreadFirst(skipped), ({ path, reason }) => `${codeSpan(path)}: ${reason}`);
  return section("**Skipped files**", rows.join("\n"));
}
