import { plainText } from "./markdown/text.ts";
import type { Wait } from "./outage.ts";

export const CHECK_NAME = "Agent review";

export type Conclusion = "success" | "failure" | "cancelled" | "action_required" | "neutral";

export interface Check {
  name: string;
  status: "queued" | "in_progress" | "completed";
  conclusion: Conclusion | null;
  /** The title is plain text, the summary Markdown. */
  output: { title: string; summary: string };
}

/** What a review concluded. Of a review that 0.1.0 posted, only the title may be known. */
export interface Verdict {
  conclusion: "success" | "failure" | null;
  title: string;
}

export interface Override {
  by: string;
  reason: string;
  /** ISO 8601. */
  at: string;
}

export function completedCheck(conclusion: Conclusion, title: string, summary: string): Check {
  return { name: CHECK_NAME, status: "completed", conclusion, output: { title, summary } };
}

export function pendingCheck(status: "queued" | "in_progress"): Check {
  const title = status === "queued" ? "Waiting to start" : "Reviewing";
  return { name: CHECK_NAME, status, conclusion: null, output: { title, summary: "" } };
}

export function waitingCheck({ what, cause }: Wait): Check {
  const summary = `${plainText(cause)}\n\nThe review will go on by itself. Assay keeps trying for an hour.`;
  return { ...pendingCheck("in_progress"), output: { title: `Waiting for ${what}`, summary } };
}

/** The check as a failure, with `reason` after its own title. */
export function failedFor({ output }: Check, reason: string): Check {
  return completedCheck("failure", `${output.title}; ${reason}`, output.summary);
}
