import { and, eq, inArray, isNull, type SQL } from "drizzle-orm";
import { Problem } from "../../domain/errors.ts";
import { isReview } from "../../domain/pull/policy.ts";
import { ACTIVE_STATES, type Failure } from "../../domain/review/run.ts";
import { failureCheck } from "../../domain/review/verdict.ts";
import { saveCheck } from "../../infra/db/checks.ts";
import type { Db } from "../../infra/db/database.ts";
import { closeGrantsOf } from "../../infra/db/journal.ts";
import { only } from "../../infra/db/only.ts";
import { getPullTarget, updatePull, withPullLocked } from "../../infra/db/pulls.ts";
import { updateActiveRun } from "../../infra/db/runs.ts";
import { runs, type Task, tasks } from "../../infra/db/schema/tasks.ts";
import { notifyPull } from "../pulls/notify.ts";
import type { Services } from "../services.ts";
import { cancelAudit } from "./reconcile-audit.ts";

/**
 * Ends runs at once: they can book no more and post nothing. The pull request's workflow then stops their jails.
 * Call it under the pull request's lock. Returns how many it ended.
 */
export async function cancelRuns(tx: Db, pullId: string, which: SQL | undefined, failure: Failure): Promise<number> {
  const active = await tx
    .select({ run: runs })
    .from(runs)
    .innerJoin(tasks, eq(tasks.id, runs.taskId))
    .where(and(eq(tasks.pullId, pullId), inArray(runs.state, ACTIVE_STATES), isNull(runs.commitSha), which));
  for (const { run } of active) {
    await updateActiveRun(tx, run.id, { state: "cancelled", failure });
    await closeGrantsOf(tx, run.id);
    if (isReview(run)) await saveCheck(tx, pullId, run.headSha, failureCheck("cancelled", failure));
  }
  return active.length;
}

export async function cancelTask(services: Services, task: Task, by: string): Promise<void> {
  if (task.pullId === null) return cancelAudit(services, task, by);
  const { pullId } = task;
  await withPullLocked(services.db, pullId, async (tx) => {
    const failure = { title: `Cancelled by ${by}`, message: `${by} cancelled the run.` };
    if ((await cancelRuns(tx, pullId, eq(runs.taskId, task.id), failure)) === 0) {
      const { state } = only(await tx.select().from(tasks).where(eq(tasks.id, task.id)));
      const message =
        state === "running" ? "The fix is already being pushed." : `The task has already finished: it is ${state}.`;
      throw new Problem(409, "already_finished", message, { current_status: state });
    }
    await updatePull(tx, pullId, { unseen: true });
  });
  await notifyPull(services, await getPullTarget(services.db, pullId));
}
