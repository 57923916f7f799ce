import { and, eq, inArray, isNull } from "drizzle-orm";
import type { Conclusion } from "../../domain/check.ts";
import { Problem } from "../../domain/errors.ts";
import { isReview } from "../../domain/pull/policy.ts";
import { failureCheck } from "../../domain/review/verdict.ts";
import type { Failure } from "../../domain/run.ts";
import { saveCheck } from "../../infra/db/checks.ts";
import { type Db, only } from "../../infra/db/database.ts";
import { getPullTarget, updatePull } from "../../infra/db/pulls.ts";
import { listTaskRuns, type RunScope } from "../../infra/db/runs.ts";
import type { Repository } from "../../infra/db/schema/repositories.ts";
import { runs, type Task, tasks } from "../../infra/db/schema/tasks.ts";
import { cancelRuns } from "../pulls/cancel-runs.ts";
import { changePull } from "../pulls/change-pull.ts";
import type { Services } from "../services.ts";
import { reconcileAudit } from "./reconcile-audit.ts";

/** Runs `cancel` in a transaction, and then has the task's workflows stopped. */
async function cancelAndNotify(services: Services, task: Task, cancel: (tx: Db) => Promise<unknown>): Promise<void> {
  if (task.pullId !== null) return void (await changePull(services, task.pullId, cancel));
  await services.db.transaction(cancel);
  await reconcileAudit(services, only(await listTaskRuns(services.db, task.id)).id);
}

/** Cancels a task's runs at a person's request. */
export function cancelTask(services: Services, task: Task, by: string): Promise<void> {
  return cancelAndNotify(services, task, async (tx) => {
    const failure = { title: `Cancelled by ${by}`, message: `${by} cancelled the run.` };
    if ((await cancelRuns(tx, task.pullId, eq(runs.taskId, task.id), failure)) > 0) return;
    const { state } = only(await tx.select().from(tasks).where(eq(tasks.id, task.id)));
    const message =
      state === "running" ? "The fix is already being pushed." : `The task has already finished: it is ${state}.`;
    throw new Problem(409, "already_finished", message, { current_status: state });
  });
}

/** Why Assay itself cancels a run, and what a review's check then shows. */
export interface Stop extends Failure {
  conclusion: Extract<Conclusion, "cancelled" | "action_required">;
  /** Set where a review of the same commit is to be due again. */
  isDueAgain?: boolean;
}

/** Why the settings as they are now no longer let this run go on, if they do not. */
export function stopBySettings({ repository, run }: RunScope): Stop | null {
  if (!repository.enabled || repository.removedAt) {
    const message = "Reviews were turned off while it ran. Once they are on, ask for it again.";
    return { conclusion: "cancelled", title: "Cancelled: reviews were turned off", message };
  }
  if (repository.settings?.runtime !== "static" || run.config.runtime === "static") return null;
  const message = "The runtime was changed to static, which calls no model.";
  return { conclusion: "cancelled", title: "Cancelled: models were turned off", message, isDueAgain: true };
}

/** Cancels a run of any kind. From here on, none of its jails can book a request. */
export function stopRun(services: Services, { run, task }: RunScope, stop: Stop): Promise<void> {
  const { pullId } = task;
  const failure = { title: stop.title, message: stop.message };
  return cancelAndNotify(services, task, async (tx) => {
    if ((await cancelRuns(tx, pullId, eq(runs.id, run.id), failure)) === 0) return false;
    if (pullId === null || !isReview(run)) return true;
    await saveCheck(tx, pullId, run.headSha, failureCheck(stop.conclusion, failure));
    if (stop.isDueAgain)
      await updatePull(tx, pullId, { revision: (await getPullTarget(tx, pullId)).pull.revision + 1 });
    return true;
  });
}

/** Call it once settings are saved. A patch that waits or was approved has nothing more to spend, and stays. */
export async function stopUnwantedRuns(services: Services, repository: Repository): Promise<void> {
  const underWay = await services.db
    .select({ run: runs, task: tasks })
    .from(runs)
    .innerJoin(tasks, eq(tasks.id, runs.taskId))
    .where(
      and(eq(tasks.repositoryId, repository.id), inArray(runs.state, ["queued", "running"]), isNull(runs.decision)),
    );
  for (const row of underWay) {
    const scope = { ...row, repository };
    const stop = stopBySettings(scope);
    if (stop) await stopRun(services, scope, stop);
  }
}
