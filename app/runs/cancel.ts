import { eq } from "drizzle-orm";
import { Problem } from "../../domain/errors.ts";
import { only } from "../../infra/db/only.ts";
import { runs, type Task, tasks } from "../../infra/db/schema/tasks.ts";
import { cancelRuns } from "../pulls/cancel-runs.ts";
import { changePull } from "../pulls/change-pull.ts";
import type { Services } from "../services.ts";
import { cancelAudit } from "./reconcile-audit.ts";

export async function cancelTask(services: Services, task: Task, by: string): Promise<void> {
  if (task.pullId === null) return cancelAudit(services, task, by);
  const { pullId } = task;
  await changePull(services, pullId, async (tx) => {
    const failure = { title: `Cancelled by ${by}`, message: `${by} cancelled the run.` };
    if ((await cancelRuns(tx, pullId, eq(runs.taskId, task.id), failure)) === 0) {
      const { state } = only(await tx.select().from(tasks).where(eq(tasks.id, task.id)));
      const message =
        state === "running" ? "The fix is already being pushed." : `The task has already finished: it is ${state}.`;
      throw new Problem(409, "already_finished", message, { current_status: state });
    }
  });
}
