import { CHECK_NAME, type Check, completedCheck, type Override } from "../check.ts";
import { plainText } from "../markdown/text.ts";
import type { Settings } from "../settings.ts";

export const ADVISORY_CHECK_NAME = `${CHECK_NAME} (advisory)`;

const WORST_FIRST = ["failure", "action_required", null, "cancelled", "neutral", "success"];

interface StoredCheck {
  check: Check;
  override: Override | null;
}

export function worstFirst<Row extends StoredCheck>(rows: Row[]): Row[] {
  const rank = ({ check, override }: Row) => WORST_FIRST.indexOf(override ? "success" : check.conclusion);
  return rows.toSorted((a, b) => rank(a) - rank(b));
}

/** The check that a commit shows: the worst of its pull requests' checks, after overrides and advisory mode. */
export function shownCheck(rows: StoredCheck[], mode: Settings["mode"]): Check | null {
  const [worst] = worstFirst(rows).map(({ check, override }) => (override ? overridden(check, override) : check));
  if (!worst || mode === "gate") return worst ?? null;
  const wouldFail = worst.conclusion === "failure" || worst.conclusion === "action_required";
  return { ...worst, name: ADVISORY_CHECK_NAME, conclusion: wouldFail ? "neutral" : worst.conclusion };
}

function overridden(check: Check, { by, reason }: Override): Check {
  const summary = `${plainText(`${by} passed this check: ${reason}`)}\n\n${plainText(`Without the override: ${check.output.title}.`)}`;
  return completedCheck("success", `Overridden by ${by}`, summary);
}

/** Said before a review is asked for, while an override is in force. */
export function overrideWarning({ by }: Pick<Override, "by">): string {
  return `The verdict of a new review will end ${by}'s override.`;
}
