import { and, eq, inArray, sql } from "drizzle-orm";
import type { TimelineRun } from "../../domain/pull/timeline.ts";
import type { Db } from "./database.ts";
import { reviews } from "./schema/postings.ts";
import { runs, tasks } from "./schema/tasks.ts";

/** A pull request's reviews and fixes, oldest first. */
export async function listTimelineRuns(db: Db, pullId: string): Promise<TimelineRun[]> {
  const { state, requestedBy, headSha, fix, commitSha, failure, createdAt, finishedAt } = runs;
  const rows = await db
    .select({
      ...{ state, requestedBy, headSha, fix, commitSha, failure, createdAt, finishedAt },
      instructions: sql<string | null>`${runs.config} ->> 'instructions'`,
      task: tasks.number,
      verdict: reviews.verdict,
      postedAt: reviews.createdAt,
    })
    .from(runs)
    .innerJoin(tasks, eq(tasks.id, runs.taskId))
    .leftJoin(reviews, eq(reviews.runId, runs.id))
    .where(and(eq(tasks.pullId, pullId), inArray(tasks.kind, ["review", "fix"])))
    .orderBy(runs.createdAt);
  // A posted review has the very time of the events that it caused.
  return rows.map(({ postedAt, finishedAt, ...run }) => ({ ...run, endedAt: postedAt ?? finishedAt }));
}
