import { and, eq, ne, sql } from "drizzle-orm";
import type { Db } from "./database.ts";
import { outcomePart } from "./run-data.ts";
import { outcomes, runs, type Task, tasks } from "./schema/tasks.ts";

/**
 * The secrets found in an audit, or in any run of the task's pull request.
 * A removed secret is still in the clone's history.
 */
export async function knownSecrets(db: Db, { id, pullId }: Task): Promise<string[]> {
  const rows = await db
    .select({
      secrets: sql<
        string[] | null
      >`coalesce(${outcomes.outcome} #> '{analysis,secrets}', ${outcomes.outcome} -> 'secrets')`,
    })
    .from(outcomes)
    .innerJoin(runs, eq(runs.id, outcomes.runId))
    .innerJoin(tasks, eq(tasks.id, runs.taskId))
    .where(and(pullId ? eq(tasks.pullId, pullId) : eq(tasks.id, id), ne(outcomePart, "fix")));
  return [...new Set(rows.flatMap(({ secrets }) => secrets ?? []))];
}
