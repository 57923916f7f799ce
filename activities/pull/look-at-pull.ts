import { activityInfo } from "@temporalio/activity";
import { changePull } from "../../app/pulls/change-pull.ts";
import { saveRefusal } from "../../app/pulls/commit-check.ts";
import { findSkip } from "../../app/pulls/find-skip.ts";
import { wakeFixes } from "../../app/pulls/wake-fixes.ts";
import { authorWrites } from "../../app/runs/requester.ts";
import type { Services } from "../../app/services.ts";
import { pendingCheck } from "../../domain/check.ts";
import { messageOf, UserError } from "../../domain/errors.ts";
import { plainText } from "../../domain/markdown/text.ts";
import { OutageError } from "../../domain/outage.ts";
import {
  AWAITING_REQUEST,
  isAutofixDue,
  isEmpty,
  isOurFix,
  isReview,
  isReviewDue,
  isTrusted,
  nothingToMerge,
  outsideAuthor,
  PAUSED,
} from "../../domain/pull/policy.ts";
import { failureCheck } from "../../domain/review/verdict.ts";
import { isActive } from "../../domain/run.ts";
import type { Settings } from "../../domain/settings.ts";
import { findCheck, saveCheck } from "../../infra/db/checks.ts";
import { listCommandsInState } from "../../infra/db/commands.ts";
import { hasBlockingOrNewFinding } from "../../infra/db/findings.ts";
import { listPendingIntents } from "../../infra/db/intents.ts";
import { getPullTarget, type PullTarget, updatePull, withPullLocked } from "../../infra/db/pulls.ts";
import { listPullRuns } from "../../infra/db/runs.ts";
import type { Run } from "../../infra/db/schema/tasks.ts";
import { RemoteError } from "../../infra/git/remote.ts";
import { findOutage } from "../support/outages.ts";

/** At a remote that fails, a few seconds apart. Then the sweep takes over. */
const QUICK_ATTEMPTS = 3;

/** What the pull request's workflow decides from. Histories record it, so its keys are fixed. */
export interface Look {
  isOpen: boolean;
  hasActiveReview: boolean;
  /** Runs that were cancelled and whose workflows have not yet wound down. */
  toStop: { runId: string; workflowId: string }[];
  /** The pending intents, oldest first. */
  askIds: string[];
  /** Set on GitHub, GitLab and Gitea, which must be told of what is stored. */
  isHosted: boolean;
  hasCommands: boolean;
  /** The automatic run to start. */
  due: "review" | "fix" | null;
}

/** Reads the pull request as it is now, so that it does not matter which events led there, or in what order. */
export async function lookAtPull(services: Services, pullId: string): Promise<Look> {
  const { db } = services;
  // Cleared before reading, so that a change which comes meanwhile sets it again.
  await updatePull(db, pullId, { needsReconcile: false });
  const target = await getPullTarget(db, pullId);
  await wakeFixes(services, target.repository.id);
  const runs = await listPullRuns(db, pullId);
  const pending = await listPendingIntents(db, pullId);
  const isOpen = target.pull.state === "open";
  const hasActiveReview = runs.some((run) => isReview(run) && isActive(run.state));
  const isHosted = target.repository.forge !== "git";
  const hasCommands = isHosted && (await listCommandsInState(db, target.pull, "new")).length > 0;
  return {
    isOpen,
    isHosted,
    hasCommands,
    hasActiveReview,
    toStop: runs
      .filter((run) => run.state === "cancelled" && !run.usage)
      .map(({ id, workflowId }) => ({ runId: id, workflowId })),
    askIds: pending.map(({ id }) => id),
    due: isOpen && !hasActiveReview && !hasCommands ? await findDueRun(services, target, runs) : null,
  };
}

/** Where a review is held back, this also says why in the check. */
async function findDueRun(services: Services, { repository, pull }: PullTarget, runs: Run[]): Promise<Look["due"]> {
  const { db } = services;
  const settings = repository.enabled && !repository.removedAt ? repository.settings : null;
  if (settings && isReviewDue(settings, pull, runs)) {
    const target = { repository, pull };
    const refusal = await findRefusal(services, target, settings, runs).catch((err) => putOff(services, target, err));
    if (refusal === "put off") return null;
    if (!refusal) return "review";
    await withPullLocked(db, pull.id, async (tx, { baseSha }) => {
      await saveRefusal(tx, pull.id, pull.headSha, refusal);
      // A commit on the base wakes only a pull request that already shows as skipped.
      if (baseSha !== pull.baseSha) await changePull({ db: tx }, pull.id);
    });
    return null;
  }
  await withPullLocked(db, pull.id, async (tx, { revision }) => {
    const isReset = (await findCheck(tx, pull.id, pull.headSha))?.check.status === "queued";
    if (isReset && revision === pull.revision) await saveRefusal(tx, pull.id, pull.headSha, AWAITING_REQUEST);
  });
  const last = runs.findLast(isReview);
  if (pull.paused) return null;
  if (!settings || !last || !isAutofixDue(settings, pull, runs) || runs.some((run) => isActive(run.state))) return null;
  // A non-blocking finding that an earlier round of autofix left alone is no reason for another.
  const isWorthIt = await hasBlockingOrNewFinding(db, pull.id, last.createdAt);
  return isWorthIt && (await authorWrites(services, repository, pull)) ? "fix" : null;
}

async function findRefusal(services: Services, target: PullTarget, settings: Settings, runs: Run[]) {
  const { repository, pull } = target;
  if (isEmpty(pull)) return nothingToMerge(pull);
  if (pull.paused) return PAUSED;
  // Or a fix would never be confirmed.
  if (pull.isOwn || isOurFix(pull, runs)) return null;
  const skip = await findSkip(services, target);
  if (skip) return skip;
  const isAllowed = isTrusted(settings, pull) || (await authorWrites(services, repository, pull));
  return isAllowed ? null : outsideAuthor(pull.author);
}

/** Whether a review may start is unknown. The check says why and the sweep asks again, while the workflow goes on. */
async function putOff({ db, config, log }: Services, { pull }: PullTarget, err: unknown): Promise<"put off"> {
  if (err instanceof RemoteError && activityInfo().attempt < QUICK_ATTEMPTS) throw err;
  const outage = err instanceof OutageError ? err.outage : await findOutage(err, config.home);
  if (!outage && !(err instanceof UserError)) throw err;
  log.warn({ err, pullId: pull.id }, "A review was put off");
  const message = `${outage?.cause ?? messageOf(err)}\n\nAssay keeps trying.`;
  const check = outage
    ? { ...pendingCheck("queued"), output: { title: `Waiting for ${outage.what}`, summary: plainText(message) } }
    : failureCheck("failure", { title: "The review could not run", message });
  await changePull({ db }, pull.id, async (tx) => {
    if (!(await findCheck(tx, pull.id, pull.headSha))?.verdictRunId) await saveCheck(tx, pull.id, pull.headSha, check);
  });
  return "put off";
}

/** Has the sweep wake the pull request's workflow, after a step that failed. */
export function lookAgainLater({ db }: Services, pullId: string): Promise<void> {
  return changePull({ db }, pullId);
}
