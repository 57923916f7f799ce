import { eq } from "drizzle-orm";
import { Problem } from "../../domain/errors.ts";
import type { Db } from "../../infra/db/database.ts";
import { only } from "../../infra/db/database.ts";
import { listTaskRuns } from "../../infra/db/runs.ts";
import { runs, type Task, tasks } from "../../infra/db/schema/tasks.ts";
import { cancelRuns } from "../pulls/cancel-runs.ts";
import { changePull } from "../pulls/change-pull.ts";
import type { Services } from "../services.ts";
import { reconcileAudit } from "./reconcile-audit.ts";

/** Runs `cancel` in a transaction, and then has the task's workflows stopped. */
export async function cancelAndNotify(
  services: Services,
  task: Task,
  cancel: (tx: Db) => Promise<unknown>,
): Promise<void> {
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
