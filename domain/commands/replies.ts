import { type RepositoryName, taskUrl } from "../links.ts";
import { codeSpan, plainText } from "../markdown/text.ts";
import type { QuotaStatus } from "../quota/types.ts";
import type { Failure } from "../run.ts";
import type { Settings } from "../settings.ts";
import { paragraphs } from "../wording.ts";

const COMMAND_HELP = {
  review: "Reviews what changed since the last review",
  "full review": "Reviews the whole change again",
  fix: "Fixes the open findings, or those named: `fix F1 F2`",
  "fix in a new pr": "The same, in a pull request of its own",
  "generate tests": "Writes tests for the change",
  "dismiss F1 REASON": "Dismisses a finding",
  resolve: "Dismisses the findings that are not blocking",
  "override REASON": "Passes the check on this commit (admins)",
  pause: "Stops automatic reviews and fixes here",
  resume: "Starts them again",
  status: "Shows today's limits and when they lift",
  help: "Shows this list",
};

export function helpText(agent: string): string {
  const rows = Object.entries(COMMAND_HELP).map(([command, use]) => `| ${codeSpan(`@${agent} ${command}`)} | ${use} |`);
  return ["| Command | Does |", "| --- | --- |", ...rows].join("\n");
}

export function taskLink(publicUrl: string, repository: RepositoryName, number: number): string {
  return `[task ${number}](${taskUrl(publicUrl, repository, number)})`;
}

/** Null for a fix that went to the pull request's own branch. */
export function fixEndingText(
  { failure, commitSha }: { failure: Failure | null; commitSha: string | null },
  task: string,
  fixPullUrl: string | undefined,
): string | null {
  if (failure) return paragraphs(`The fix in ${task} was not delivered.`, plainText(failure.message));
  if (!commitSha) return `The agent changed nothing. Its account is in ${task}.`;
  return fixPullUrl ? `The fix is in ${fixPullUrl}` : null;
}

interface PullStatus {
  paused: boolean;
  checkTitle: string | null;
  /** Null when reviews are off. */
  settings: Settings | null;
  quota: QuotaStatus | null;
  pullNumber: number;
}

export function statusText({ paused, checkTitle, settings, quota, pullNumber }: PullStatus): string {
  if (!settings) return "Agent review isn't turned on for this repository.";
  const cap = settings.usd_per_day === null ? "" : ` of $${settings.usd_per_day.toFixed(2)}`;
  const waiting = quota?.waiters.filter((waiter) => waiter.pullNumber === pullNumber).map(({ refusal }) => refusal);
  const limits = new Set([...(quota?.reached ?? []), ...(waiting ?? [])].map(({ message }) => message));
  const lines = [
    `Check: ${checkTitle ?? "none yet"}.`,
    ...(paused ? ["Automatic reviews are paused here."] : []),
    quota
      ? `Today: ${quota.runs} of ${settings.daily_limit} runs, and $${quota.usdSpent.toFixed(2)}${cap}. The day ends at midnight, ${settings.time_zone}.`
      : "Today's counts could not be read. Ask again soon.",
    ...limits,
  ];
  return lines.map((line) => `- ${plainText(line)}`).join("\n");
}
