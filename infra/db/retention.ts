import { and, eq, exists, gt, inArray, isNotNull, isNull, lt, notInArray, sql } from "drizzle-orm";
import type { Db } from "./database.ts";
import { outcomePart } from "./run-data.ts";
import { intents, pulls } from "./schema/pulls.ts";
import { grants } from "./schema/spend.ts";
import { checkpoints, outcomes, runData, runs, tasks, transcript } from "./schema/tasks.ts";

const RUNS_AT_ONCE = 200;

/** Removes the bulky parts of runs that ended before `cutoff`. Findings, reviews, results, totals, and patches with their tests stay. */
export async function pruneRuns(db: Db, cutoff: Date): Promise<void> {
  const isDue = and(isNull(runs.prunedAt), lt(runs.finishedAt, cutoff), isNotNull(runs.usage));
  for (let last: string | undefined; ; ) {
    const isNext = and(isDue, last ? gt(runs.id, last) : undefined);
    const due = await db.select({ id: runs.id }).from(runs).where(isNext).orderBy(runs.id).limit(RUNS_AT_ONCE);
    const ids = due.map(({ id }) => id);
    if (ids.length === 0) break;
    await db.transaction((tx) => prune(tx, ids));
    last = ids.at(-1);
  }
  await pruneAnalyses(db);
  await db.delete(intents).where(and(lt(intents.createdAt, cutoff), isNotNull(intents.answer)));
}

async function prune(tx: Db, ids: string[]): Promise<void> {
  await tx.delete(transcript).where(inArray(transcript.runId, ids));
  await tx
    .delete(outcomes)
    .where(and(inArray(outcomes.runId, ids), notInArray(outcomePart, ["fix", "fix-tests", "analyze"])));
  await tx.delete(checkpoints).where(inArray(checkpoints.runId, ids));
  // Only its journal tells what each of an audit's models cost.
  const split = tx.select({ runId: grants.runId }).from(grants).where(isNotNull(grants.model));
  await tx.delete(grants).where(and(inArray(grants.runId, ids), notInArray(grants.runId, split)));
  // A run whose diff an open pull request builds on stays due, so that the diff goes once that has moved on.
  const builtOn = await tx
    .select({ id: pulls.completeRunId })
    .from(pulls)
    .where(and(inArray(pulls.completeRunId, ids), eq(pulls.state, "open")));
  const done = ids.filter((id) => !builtOn.some((run) => run.id === id));
  await tx.update(runData).set({ snapshot: null }).where(inArray(runData.runId, done));
  await tx.update(runs).set({ prunedAt: sql`now()` }).where(inArray(runs.id, done));
}

/** An open pull request keeps them, since its later runs must not quote the secrets that they name. */
async function pruneAnalyses(db: Db): Promise<void> {
  const isOver = db
    .select()
    .from(runs)
    .innerJoin(tasks, eq(tasks.id, runs.taskId))
    .leftJoin(pulls, eq(pulls.id, tasks.pullId))
    .where(and(eq(runs.id, outcomes.runId), isNotNull(runs.prunedAt), sql`${pulls.state} is distinct from 'open'`));
  await db.delete(outcomes).where(and(eq(outcomePart, "analyze"), exists(isOver)));
}
