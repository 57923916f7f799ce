import { and, eq, gt, inArray, or, sql } from "drizzle-orm";
import type { Db } from "./database.ts";
import { type PageRequest, pageOf } from "./lists/page.ts";
import { type User, users } from "./schema/accounts.ts";
import { type Share, shares } from "./schema/sharing.ts";
import { type Task, tasks } from "./schema/tasks.ts";

export async function findShare(db: Db, taskId: string, userId: string): Promise<Share | undefined> {
  return (await listSharesOnTasks(db, [{ id: taskId }], userId))[0];
}

/** With no `userId`, everyone's. */
export function listSharesOnTasks(db: Db, on: Pick<Task, "id">[], userId?: string): Promise<Share[]> {
  const ids = on.map(({ id }) => id);
  const byHolder = userId === undefined ? undefined : eq(shares.userId, userId);
  return db
    .select()
    .from(shares)
    .where(and(inArray(shares.taskId, ids), byHolder));
}

/** Those who hold or gave these shares, and the creators of the holders that are agents. */
export function listUsersOfShares(db: Db, list: Share[]): Promise<User[]> {
  const isHolder = inArray(
    users.id,
    list.map(({ userId }) => userId),
  );
  const isGiver = inArray(
    sql`lower(${users.login})`,
    list.map(({ grantedBy }) => grantedBy.toLowerCase()),
  );
  const creators = db.select({ id: users.creatorId }).from(users).where(isHolder);
  return db
    .select()
    .from(users)
    .where(or(isHolder, isGiver, inArray(users.id, creators)));
}

export function listTasksSharedBy(db: Db, givers: User[], repositoryId: string): Promise<Task[]> {
  const logins = givers.map(({ login }) => login);
  const shared = db.select({ id: shares.taskId }).from(shares).where(inArray(shares.grantedBy, logins));
  return db
    .select()
    .from(tasks)
    .where(and(eq(tasks.repositoryId, repositoryId), inArray(tasks.id, shared)));
}

export function pageOfShares(db: Db, taskId: string, page: PageRequest<string>) {
  const query = db
    .select({ user: users, share: shares })
    .from(shares)
    .innerJoin(users, eq(users.id, shares.userId))
    .where(and(eq(shares.taskId, taskId), gt(users.login, page.cursor ?? "")))
    .orderBy(users.login);
  return pageOf(query, page, (row) => row.user.login);
}

export async function saveShare(db: Db, share: typeof shares.$inferInsert): Promise<void> {
  await db
    .insert(shares)
    .values(share)
    .onConflictDoUpdate({ target: [shares.taskId, shares.userId], set: share });
}

export async function deleteShare(db: Db, taskId: string, userId: string): Promise<void> {
  await db.delete(shares).where(and(eq(shares.taskId, taskId), eq(shares.userId, userId)));
}

/** Returns how many there were. */
export async function deleteSharesHeld(db: Db, repositoryId: string, holders: User[]): Promise<number> {
  const ids = holders.map(({ id }) => id);
  const itsTasks = db.select({ id: tasks.id }).from(tasks).where(eq(tasks.repositoryId, repositoryId));
  const held = and(inArray(shares.userId, ids), inArray(shares.taskId, itsTasks));
  return (await db.delete(shares).where(held).returning()).length;
}
