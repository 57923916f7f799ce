import { and, eq, inArray, isNull, type SQL } from "drizzle-orm";
import { isReview } from "../../domain/pull/policy.ts";
import { ACTIVE_STATES, type Failure } from "../../domain/review/run.ts";
import { failureCheck } from "../../domain/review/verdict.ts";
import { saveCheck } from "../../infra/db/checks.ts";
import type { Db } from "../../infra/db/database.ts";
import { closeGrantsOf } from "../../infra/db/journal.ts";
import { updateActiveRun } from "../../infra/db/runs.ts";
import { runs, tasks } from "../../infra/db/schema/tasks.ts";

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
