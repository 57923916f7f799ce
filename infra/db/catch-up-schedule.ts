// When each connection and each hosted repository is next to be read by the sweep.
import { and, eq, isNull, lte, type SQL, sql } from "drizzle-orm";
import type { Db } from "./database.ts";
import { type ConnectionRow, connections } from "./schema/connections.ts";
import { type Repository, repositories } from "./schema/repositories.ts";

/** With `id`, only that one, if it is due. */
export function listDueConnections(db: Db, id?: string): Promise<ConnectionRow[]> {
  return db
    .select()
    .from(connections)
    .where(and(lte(connections.catchUpDueAt, sql`now()`), id ? eq(connections.id, id) : undefined));
}

export async function setConnectionDue(db: Db, id: string, catchUpDueAt: SQL): Promise<void> {
  await db.update(connections).set({ catchUpDueAt }).where(eq(connections.id, id));
}

/** The longest overdue first. */
export function listDueRepositories(db: Db, connectionId: string, limit: number): Promise<Repository[]> {
  const isActive = and(eq(repositories.enabled, true), isNull(repositories.removedAt));
  return db
    .select()
    .from(repositories)
    .where(and(eq(repositories.connectionId, connectionId), isActive, lte(repositories.catchUpDueAt, sql`now()`)))
    .orderBy(repositories.catchUpDueAt)
    .limit(limit);
}

export async function setRepositoryDue(db: Db, id: string, catchUpDueAt: Date | SQL): Promise<void> {
  await db.update(repositories).set({ catchUpDueAt }).where(eq(repositories.id, id));
}
