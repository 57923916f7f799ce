import { and, eq } from "drizzle-orm";
import type { Db } from "./database.ts";
import { outcomes, runs, type Task, tasks } from "./schema/tasks.ts";

/**
 * What the analyzers have found in an audit, or in any run of the task's pull request.
 * A removed secret is still in the clone's history.
 */
export async function knownSecrets(db: Db, { id, pullId }: Task): Promise<string[]> {
  const rows = await db
    .select({ outcome: outcomes.outcome })
    .from(outcomes)
    .innerJoin(runs, eq(runs.id, outcomes.runId))
    .innerJoin(tasks, eq(tasks.id, runs.taskId))
    .where(and(pullId ? eq(tasks.pullId, pullId) : eq(tasks.id, id), eq(outcomes.part, "analyze")));
  return [...new Set(rows.flatMap(({ outcome }) => ("analysis" in outcome ? outcome.analysis.secrets : [])))];
}
