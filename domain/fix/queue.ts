import { isActive, type RunState } from "../run.ts";
import type { FixOrder } from "./order.ts";

interface Branch {
  number: number;
  headRef: string;
  headSha: string;
  headSeenAt: Date;
}

/** A fix's run, with the pull requests that it may push to. */
export interface PlacedFix {
  run: {
    number: number;
    state: RunState;
    headSha: string;
    commitSha: string | null;
    fix: FixOrder | null;
    finishedAt: Date | null;
  };
  task: { number: number };
  pull: Branch;
  /** The pull request that an earlier run of the task opened, while it is open. A follow-up builds on it. */
  fixPull: Branch | null;
}

export interface Destination {
  branch: string;
  /** Whether the branch is made for the fix, with a pull request of its own. */
  isNew: boolean;
}

/** How long a forge may take to report a push that Assay made itself. */
const MAX_LAG_MS = 5 * 60_000;

/** The pull request whose head the fix starts from. */
export const startOf = ({ pull, fixPull }: PlacedFix): Branch => fixPull ?? pull;

export function destinationOf(fix: PlacedFix): Destination {
  const { run, task, pull, fixPull } = fix;
  if (fixPull || (run.fix?.delivery === "commit" && !run.fix.isBranchProtected))
    return { branch: startOf(fix).headRef, isNew: false };
  return { branch: `assay/fix-${pull.number}-${task.number}.${run.number}`, isNew: true };
}

/**
 * The run that a queued fix waits for: an earlier one of its task, or one that will push to the same branch.
 * `fixes` are its repository's, oldest first.
 */
export function findBlocker<Fix extends PlacedFix>(queued: PlacedFix, fixes: Fix[]): Fix | undefined {
  const isOfTask = ({ task }: PlacedFix) => task.number === queued.task.number;
  const place = fixes.findIndex((other) => isOfTask(other) && other.run.number === queued.run.number);
  return fixes.find((other, index) => {
    if (!isActive(other.run.state)) return false;
    if (isOfTask(other)) return other.run.number < queued.run.number;
    const isAhead = index < place || other.run.state !== "queued";
    return isAhead && destinationOf(other).branch === destinationOf(queued).branch;
  });
}

/** Whether a patch can no longer be pushed, because its branch is not where the fix began. */
export function hasBranchMoved(fix: PlacedFix): boolean {
  const { state, commitSha, headSha } = fix.run;
  return state !== "queued" && !commitSha && !destinationOf(fix).isNew && startOf(fix).headSha !== headSha;
}

export const branchMovedMessage = (branch: string) =>
  `${branch} has moved since the fix began, so nothing was pushed. Ask for the fix again.`;

/** Whether `run` has just been pushed on top of the head that the pull request still shows. */
export function isPushUnseen({ number, headSha, headSeenAt }: Branch, run: PlacedFix["run"], now: Date): boolean {
  const wentElsewhere = (run.fix?.pullNumber ?? number) !== number;
  if (!run.commitSha || !run.finishedAt || wentElsewhere || run.headSha !== headSha) return false;
  return headSeenAt < run.finishedAt && now.getTime() - run.finishedAt.getTime() < MAX_LAG_MS;
}

/** Whether a new fix would repeat this run: it is at work on one of the same findings, or has done just the same. */
export function isRepeatOf(
  { state, fix }: Pick<PlacedFix["run"], "state" | "fix">,
  { findings, instructions }: Pick<FixOrder, "findings" | "instructions">,
): boolean {
  if (!fix || state === "failed" || state === "cancelled") return false;
  const shared = findings.filter((id) => fix.findings.includes(id));
  if (isActive(state) && shared.length > 0) return true;
  return fix.instructions === instructions.trim() && shared.length === findings.length;
}
