import { and, eq, inArray, or } from "drizzle-orm";
import { isActive, RUN_STATES } from "../../domain/run.ts";
import type { Db } from "./database.ts";
import { pulls } from "./schema/pulls.ts";
import { runs, tasks } from "./schema/tasks.ts";

/** The commits of a repository that a page shows, or that a run reads or will build on. */
export async function commitsInUse(db: Db, repositoryId: string): Promise<Set<string>> {
  const ofPulls = await db
    .select({ state: pulls.state, head: pulls.headSha, base: pulls.baseSha, reviewed: pulls.reviewedSha })
    .from(pulls)
    .where(eq(pulls.repositoryId, repositoryId));
  const isNeeded = or(
    inArray(runs.state, RUN_STATES.filter(isActive)),
    eq(tasks.kind, "audit"),
    and(eq(pulls.state, "open"), or(eq(tasks.kind, "fix"), eq(runs.id, pulls.completeRunId))),
  );
  const ofRuns = await db
    .select({ head: runs.headSha, base: runs.baseSha, fix: runs.commitSha })
    .from(runs)
    .innerJoin(tasks, eq(tasks.id, runs.taskId))
    .leftJoin(pulls, eq(pulls.id, tasks.pullId))
    .where(and(eq(tasks.repositoryId, repositoryId), isNeeded));
  // A page's diff starts at the merge base, which is in the head's history.
  const commits = [
    ...ofPulls.flatMap(({ state, head, base, reviewed }) => (state === "open" ? [head, base, reviewed] : [head])),
    ...ofRuns.flatMap(({ head, base, fix }) => [head, base, fix]),
  ];
  return new Set(commits.filter((sha) => sha !== null));
}
