import { type Check, completedCheck } from "../check.ts";
import { isUnread, type SkippedFile } from "../diff/types.ts";
import type { Finding } from "../findings/types.ts";
import { codeSpan, plainText } from "../markdown/text.ts";
import { counted } from "../wording.ts";
import type { Failure } from "./run.ts";

const MOST_LISTED = 100;

export function findingCounts(findings: Finding[]): string {
  const open = findings.filter((finding) => finding.state === "open");
  const blocking = open.filter((finding) => finding.severity === "blocking").length;
  return open.length === 0 ? "No findings" : `${blocking} blocking, ${open.length - blocking} not blocking findings`;
}

export function hasOpenBlocking(findings: Finding[]): boolean {
  return findings.some((finding) => finding.state === "open" && finding.severity === "blocking");
}

/** What keeps a finished review from being complete, if anything does. */
export function gapIn(skipped: SkippedFile[], malformed: string[], failures: Failure[]): Failure | null {
  const unread = skipped.filter(isUnread);
  const gaps: Failure[] = [];
  if (unread.length > 0) {
    const title = `${counted(unread.length, "file")} left unread`;
    const names = unread.slice(0, 3).map(({ path, reason }) => `${JSON.stringify(path)} (${reason})`);
    const list = [...names, ...(unread.length > names.length ? ["and more"] : [])].join(", ");
    const fix =
      "Split the change, raise the limits, or mark files that need no review as linguist-generated in the base branch's .gitattributes.";
    const isSize = unread.some(({ reason }) => reason !== "not reviewed");
    gaps.push({ title, message: `${title}: ${list}.${isSize ? ` ${fix}` : ""}` });
  }
  if (malformed.length > 0) {
    const title = `${counted(malformed.length, "malformed finding")} lost`;
    gaps.push({
      title,
      message: `${title}: ${malformed.slice(0, 5).join("; ").replace(/\.$/, "")}. Review the change again.`,
    });
  }
  gaps.push(...new Map(failures.map((failure) => [failure.title, failure])).values());
  if (gaps.length === 0) return null;
  return { title: gaps.map((gap) => gap.title).join(", "), message: gaps.map((gap) => gap.message).join(" ") };
}

export function failureCheck(
  conclusion: "failure" | "cancelled" | "action_required",
  { title, message }: Failure,
): Check {
  return completedCheck(conclusion, title, plainText(message));
}

export function renderSkipped(skipped: SkippedFile[]): string {
  if (skipped.length === 0) return "";
  const unreadFirst = [...skipped.filter(isUnread), ...skipped.filter((file) => !isUnread(file))];
  const lines = unreadFirst.slice(0, MOST_LISTED).map(({ path, reason }) => `- ${codeSpan(path)}: ${reason}`);
  if (skipped.length > MOST_LISTED) lines.push(`- and ${counted(skipped.length - MOST_LISTED, "more file")}`);
  return `**Skipped files**\n\n${lines.join("\n")}`;
}
