import { CHECK_NAME, type Check, completedCheck, type Override } from "../check.ts";
import { plainText } from "../markdown/text.ts";
import type { Settings } from "../settings.ts";

export const ADVISORY_CHECK_NAME = `${CHECK_NAME} (advisory)`;

const WORST_FIRST = ["failure", "action_required", null, "cancelled", "neutral", "success"];

/** The check that a commit shows: the worst of its pull requests' checks, after overrides and advisory mode. */
export function shownCheck(rows: { check: Check; override: Override | null }[], mode: Settings["mode"]): Check | null {
  const [worst] = rows
    .map(({ check, override }) => (override ? overridden(check, override) : check))
    .sort((a, b) => WORST_FIRST.indexOf(a.conclusion) - WORST_FIRST.indexOf(b.conclusion));
  if (!worst || mode === "gate") return worst ?? null;
  const wouldFail = worst.conclusion === "failure" || worst.conclusion === "action_required";
  return { ...worst, name: ADVISORY_CHECK_NAME, conclusion: wouldFail ? "neutral" : worst.conclusion };
}

function overridden(check: Check, { by, reason }: Override): Check {
  const summary = `${plainText(`${by} passed this check: ${reason}`)}\n\n${plainText(`Without the override: ${check.output.title}.`)}`;
  return completedCheck("success", `Overridden by ${by}`, summary);
}
