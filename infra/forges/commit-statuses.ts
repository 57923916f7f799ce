import { CHECK_NAME, type Check, completedCheck } from "../../domain/check.ts";
import { ADVISORY_CHECK_NAME } from "../../domain/pull/shown-check.ts";

const MODE_CHANGED = "The mode was changed";

/** One of Assay's commit statuses, as the forge has it now. */
interface CurrentStatus {
  name: string;
  isSuccess: boolean;
}

/**
 * What to set, in order, on a forge where any commit status but a success can block a merge, whatever its name.
 * So an advisory check shows only once it has ended, as a success, and the other mode's status is set to pass.
 */
export function statusesToSet(check: Check, statuses: CurrentStatus[]): Check[] {
  const blocking = statuses.filter(({ isSuccess }) => !isSuccess).map(({ name }) => name);
  const neutral = (name: string, title: string): Check => ({ ...completedCheck("neutral", title, ""), name });
  const others = blocking.filter((name) => name !== check.name).map((name) => neutral(name, MODE_CHANGED));
  if (check.name === CHECK_NAME) return [check, ...others];
  const isShown = check.status === "completed" || blocking.includes(check.name);
  return isShown ? [neutral(check.name, check.output.title), ...others] : others;
}

/** True for the check's name in either mode, gate or advisory. Another tool's status may start with the same words. */
export function isOurStatusName(name: string): boolean {
  return name === CHECK_NAME || name === ADVISORY_CHECK_NAME;
}
