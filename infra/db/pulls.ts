import { and, eq, exists } from "drizzle-orm";
import type { Db } from "./database.ts";
import { only } from "./database.ts";
import { type Pull, pulls } from "./schema/pulls.ts";
import { type Repository, repositories } from "./schema/repositories.ts";

export interface PullTarget {
  repository: Repository;
  pull: Pull;
}

export async function getPullTarget(db: Db, pullId: string): Promise<PullTarget> {
  return only(
    await db
      .select({ repository: repositories, pull: pulls })
      .from(pulls)
      .innerJoin(repositories, eq(repositories.id, pulls.repositoryId))
      .where(eq(pulls.id, pullId)),
  );
}

export async function findPullByNumber(db: Db, repositoryId: string, number: number): Promise<Pull | undefined> {
  const [pull] = await db
    .select()
    .from(pulls)
    .where(and(eq(pulls.repositoryId, repositoryId), eq(pulls.number, number)));
  return pull;
}

export function listOpenPulls(db: Db, repositoryId: string): Promise<Pull[]> {
  return db
    .select()
    .from(pulls)
    .where(and(eq(pulls.repositoryId, repositoryId), eq(pulls.state, "open")));
}

export function listGitRepositoriesWithOpenPulls(db: Db): Promise<Repository[]> {
  const open = db
    .select()
    .from(pulls)
    .where(and(eq(pulls.repositoryId, repositories.id), eq(pulls.state, "open")));
  return db
    .select()
    .from(repositories)
    .where(and(eq(repositories.forge, "git"), exists(open)));
}

/**
 * Whatever changes a pull request's runs, findings or check holds its row lock, so that such changes take turns.
 * Use `changePull` instead if the pull request's workflow must act on the change.
 */
export function withPullLocked<T>(db: Db, pullId: string, change: (tx: Db, pull: Pull) => Promise<T>): Promise<T> {
  return db.transaction(async (tx) =>
    change(tx, only(await tx.select().from(pulls).where(eq(pulls.id, pullId)).for("no key update"))),
  );
}

export async function updatePull(db: Db, pullId: string, values: Partial<Pull>): Promise<Pull> {
  return only(await db.update(pulls).set(values).where(eq(pulls.id, pullId)).returning());
}
