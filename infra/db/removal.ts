import { randomBytes } from "node:crypto";
import { and, eq, inArray, isNotNull, isNull, notInArray, sql } from "drizzle-orm";
import { isActive } from "../../domain/run.ts";
import { knownUsd } from "../../domain/spend/budget.ts";
import type { Db } from "./database.ts";
import { withUsage } from "./journal.ts";
import { connections } from "./schema/connections.ts";
import { pulls } from "./schema/pulls.ts";
import { type RemovedRepository, removedRepositories } from "./schema/removed.ts";
import { type Repository, repositories } from "./schema/repositories.ts";
import { grants } from "./schema/spend.ts";
import { runs, tasks } from "./schema/tasks.ts";
import { foldRunsOf } from "./statistics.ts";
import { keepUsageOf } from "./usage.ts";

const isRunOf = (db: Db, repositoryId: string) =>
  inArray(runs.taskId, db.select({ id: tasks.id }).from(tasks).where(eq(tasks.repositoryId, repositoryId)));

function isGrantOf(db: Db, repositoryId: string) {
  const itsRuns = db.select({ id: sql`${runs.id}::text` }).from(runs);
  return inArray(grants.runId, itsRuns.where(isRunOf(db, repositoryId)));
}

async function closeGrants(tx: Db, repositoryId: string): Promise<void> {
  await tx
    .update(grants)
    .set({ closed: true })
    .where(and(isGrantOf(tx, repositoryId), eq(grants.closed, false)));
}

/** A GitHub App's listing takes this lock too, so it neither restores nor adds what is being removed. */
export async function lockConnection(tx: Db, id: string) {
  return (await tx.select().from(connections).where(eq(connections.id, id)).for("update"))[0];
}

/**
 * The first step of a removal, which is quick however large the repository is. It is then hidden, its name is free, its
 * credentials are gone and its jails can book nothing. False if another removal came first.
 */
export async function markRemoved(tx: Db, { id, slug, connectionId, forgeId }: Repository): Promise<boolean> {
  if (connectionId) await lockConnection(tx, connectionId);
  const marked = await tx
    .insert(removedRepositories)
    .values({ id, slug, connectionId, forgeId })
    .onConflictDoNothing()
    .returning();
  if (marked.length === 0) return false;
  await tx
    .update(repositories)
    .set({ removedAt: sql`now()`, enabled: false, sealedUrl: null, connectionId: null, forgeId: null })
    .where(eq(repositories.id, id));
  await closeGrants(tx, id);
  return true;
}

/** The second step: deletes all that is stored of it, and keeps its spend. A second call changes nothing. */
export function deleteRepository(db: Db, id: string): Promise<void> {
  return db.transaction(async (tx) => {
    const isIt = eq(removedRepositories.id, id);
    await tx.select().from(removedRepositories).where(isIt).for("update");
    // In the order in which a new run takes them.
    await tx.select({ id: pulls.id }).from(pulls).where(eq(pulls.repositoryId, id)).for("update");
    const found = await tx
      .select({ id: repositories.id })
      .from(repositories)
      .where(eq(repositories.id, id))
      .for("update");
    if (found.length === 0) return;

    await tx
      .update(removedRepositories)
      .set({ unreleased: await concludeRuns(tx, id) })
      .where(isIt);
    await keepUsageOf(tx, id);
    await foldRunsOf(tx, id);
    await tx.delete(grants).where(isGrantOf(tx, id));
    await tx.delete(repositories).where(eq(repositories.id, id));
  });
}

/** Charges each run that has not concluded what its journal holds. Nobody will read a result, so none is made. */
async function concludeRuns(tx: Db, repositoryId: string): Promise<RemovedRepository["unreleased"]> {
  await closeGrants(tx, repositoryId);
  const unconcluded = and(isRunOf(tx, repositoryId), isNull(runs.usage));
  const spent = await withUsage(tx, await tx.select().from(runs).where(unconcluded).for("update"));
  for (const { id, usage, state, finishedAt } of spent) {
    const ending = { state: isActive(state) ? "cancelled" : state, finishedAt: finishedAt ?? new Date() } as const;
    await tx
      .update(runs)
      .set({ usage, ...ending })
      .where(eq(runs.id, id));
  }
  return spent.map(({ id, usage }) => ({ runId: id, usd: knownUsd(usage), requests: usage.requests }));
}

export async function findRemoval(db: Db, id: string): Promise<RemovedRepository | undefined> {
  return (await db.select().from(removedRepositories).where(eq(removedRepositories.id, id)))[0];
}

export async function listRemovedIds(db: Db, { unsettledOnly = false } = {}): Promise<string[]> {
  const which = unsettledOnly ? isNull(removedRepositories.settledAt) : undefined;
  const rows = await db.select({ id: removedRepositories.id }).from(removedRepositories).where(which);
  return rows.map(({ id }) => id);
}

export async function updateRemoval(db: Db, id: string, values: Partial<RemovedRepository>): Promise<void> {
  await db.update(removedRepositories).set(values).where(eq(removedRepositories.id, id));
}

/** The name itself, unless a repository that was renamed, hidden or removed has had it as its slug. */
export async function freeSlug(db: Db, fullName: string): Promise<string> {
  const live = await db.$count(repositories, eq(repositories.slug, fullName));
  const removed = await db.$count(removedRepositories, eq(removedRepositories.slug, fullName));
  return live + removed > 0 ? `${fullName}~${randomBytes(4).toString("hex")}` : fullName;
}

/**
 * Leaves out of a GitHub App's listing the repositories that were removed here. One that the App has since left is
 * forgotten, so that installing the App there again adds it.
 */
export async function withoutRemoved<Listed extends { forgeId: string }>(
  tx: Db,
  connectionId: string,
  listed: Listed[],
) {
  const { forgeId } = removedRepositories;
  const isKeptOut = and(eq(removedRepositories.connectionId, connectionId), isNotNull(forgeId));
  const installed = listed.map((each) => each.forgeId);
  await tx
    .update(removedRepositories)
    .set({ forgeId: null })
    .where(and(isKeptOut, notInArray(forgeId, installed)));
  const keptOut = await tx.select({ forgeId }).from(removedRepositories).where(isKeptOut);
  return listed.filter((each) => !keptOut.some((removed) => removed.forgeId === each.forgeId));
}

/** Lets the App's next listing add it again. */
export async function stopKeepingOut(db: Db, connectionId: string, forgeId: string): Promise<void> {
  await db
    .update(removedRepositories)
    .set({ forgeId: null })
    .where(and(eq(removedRepositories.connectionId, connectionId), eq(removedRepositories.forgeId, forgeId)));
}
