import { and, type Column, eq, notInArray, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import type { SetUpResult } from "../../domain/environment/types.ts";
import { attemptKey, type JailOutcome, type Outcomes } from "../../domain/review/outcome.ts";
import type { ReviewResult } from "../../domain/review/result.ts";
import type { Snapshot, SnapshotContext } from "../../domain/review/snapshot.ts";
import type { Part } from "../../domain/run.ts";
import type { Db } from "./database.ts";
import { unlessGrantClosed } from "./journal.ts";
import { outcomes, runData, runs, type Task, tasks } from "./schema/tasks.ts";

export async function findSnapshot(db: Db, runId: string): Promise<Snapshot | null> {
  const [row] = await db.select({ snapshot: runData.snapshot }).from(runData).where(eq(runData.runId, runId));
  return row?.snapshot ?? null;
}

export async function getSnapshot(db: Db, runId: string): Promise<Snapshot> {
  const snapshot = await findSnapshot(db, runId);
  if (!snapshot) throw new Error("The review has no snapshot");
  return snapshot;
}

export async function saveSnapshot(db: Db, runId: string, snapshot: Snapshot): Promise<void> {
  await db.update(runData).set({ snapshot }).where(eq(runData.runId, runId));
}

/** Null unless the run posted a review. */
export async function findResult(db: Db, runId: string): Promise<ReviewResult | null> {
  const [row] = await db.select({ result: runData.result }).from(runData).where(eq(runData.runId, runId));
  return row?.result ?? null;
}

/** What a later review can build on. Null when the run kept no record of its files. */
export async function findEarlierReview(db: Db, runId: string): Promise<SnapshotContext["earlier"]> {
  const [snapshot, result] = await Promise.all([findSnapshot(db, runId), findResult(db, runId)]);
  if (!snapshot || !result?.coverage) return null;
  return { basis: snapshot.basis, mergeBase: snapshot.mergeBase, coverage: result.coverage };
}

export async function saveResult(db: Db, runId: string, result: ReviewResult): Promise<void> {
  await db.update(runData).set({ result }).where(eq(runData.runId, runId));
}

// The column `part` holds an `AttemptKey`, such as `fix` or `fix#2`.
const partIn = (key: Column) => sql<Part>`split_part(${key}, '#', 1)`;
const attemptIn = (key: Column) => sql`coalesce(nullif(split_part(${key}, '#', 2), '')::int, 1)`;
const later = alias(outcomes, "later");

/** The part that an outcome is of, whatever its attempt. */
export const outcomePart = partIn(outcomes.part);

export const isLatestAttempt = sql`not exists (select from ${outcomes} later where ${later.runId} = ${outcomes.runId}
  and ${partIn(later.part)} = ${outcomePart} and ${attemptIn(later.part)} > ${attemptIn(outcomes.part)})`;

export async function listOutcomes(db: Db, runId: string): Promise<Outcomes> {
  const rows = await db
    .select({ part: outcomePart, outcome: outcomes.outcome })
    .from(outcomes)
    .where(and(eq(outcomes.runId, runId), isLatestAttempt));
  return new Map(rows.map(({ part, outcome }) => [part, outcome]));
}

/** Without `attempt`, that of the latest attempt which stored one. */
export async function findOutcome(
  db: Db,
  runId: string,
  part: Part,
  attempt?: number,
): Promise<JailOutcome | undefined> {
  const which = attempt ? eq(outcomes.part, attemptKey(part, attempt)) : and(eq(outcomePart, part), isLatestAttempt);
  const [row] = await db
    .select()
    .from(outcomes)
    .where(and(eq(outcomes.runId, runId), which));
  return row?.outcome;
}

/** Does nothing once the grant is closed, so a worker that was presumed dead cannot overrule its replacement. */
export function saveOutcome(db: Db, grantId: string, row: typeof outcomes.$inferInsert): Promise<void> {
  return unlessGrantClosed(db, grantId, (tx) => tx.insert(outcomes).values(row).onConflictDoNothing());
}

/** For a step that spends nothing, and so has no grant. Of two workers that ran it, the first one counts. */
export async function saveFirstOutcome(db: Db, row: typeof outcomes.$inferInsert): Promise<void> {
  await db.insert(outcomes).values(row).onConflictDoNothing();
}

/** Undefined for a run with no environment. */
export async function findSetUp(db: Db, runId: string): Promise<SetUpResult | undefined> {
  const outcome = await findOutcome(db, runId, "setup");
  return outcome && "setUp" in outcome ? outcome.setUp : undefined;
}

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
    .where(and(pullId ? eq(tasks.pullId, pullId) : eq(tasks.id, id), notInArray(outcomePart, ["fix", "draft"])));
  return [...new Set(rows.flatMap(({ secrets }) => secrets ?? []))];
}
