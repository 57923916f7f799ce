import { and, eq, gt, inArray, or, type SQL, sql } from "drizzle-orm";
import { fullName } from "../../domain/links.ts";
import { type Db, only } from "./database.ts";
import { recordEvent } from "./events.ts";
import { type PageRequest, pageOf } from "./lists/page.ts";
import { type User, users } from "./schema/accounts.ts";
import { repositories } from "./schema/repositories.ts";
import { type Share, shares } from "./schema/sharing.ts";
import { type Task, tasks } from "./schema/tasks.ts";

type ShareKey = Pick<Share, "taskId" | "userId">;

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

async function recordShare(tx: Db, actor: string, share: ShareKey, from: number | null, to: number | null) {
  const query = tx
    .select({ owner: repositories.owner, name: repositories.name, task: tasks.number, login: users.login })
    .from(tasks)
    .innerJoin(repositories, eq(repositories.id, tasks.repositoryId))
    .innerJoin(users, eq(users.id, share.userId))
    .where(eq(tasks.id, share.taskId));
  const { task, login, ...repository } = only(await query);
  const [before, after] = [from, to].map((level) => ({ task, login, level }));
  await recordEvent(tx, { actor, action: "share.changed", target: fullName(repository), before, after });
}

/** Returns the level that its holder had. */
export function saveShare(db: Db, actor: string, share: typeof shares.$inferInsert): Promise<number | null> {
  return db.transaction(async (tx) => {
    const had = (await findShare(tx, share.taskId, share.userId))?.level ?? null;
    await tx
      .insert(shares)
      .values(share)
      .onConflictDoUpdate({ target: [shares.taskId, shares.userId], set: share });
    if (had !== share.level) await recordShare(tx, actor, share, had, share.level);
    return had;
  });
}

function deleteShares(db: Db, actor: string, which: SQL | undefined): Promise<Share[]> {
  return db.transaction(async (tx) => {
    const deleted = await tx.delete(shares).where(which).returning();
    for (const share of deleted) await recordShare(tx, actor, share, share.level, null);
    return deleted;
  });
}

export async function deleteShare(db: Db, actor: string, { taskId, userId }: ShareKey): Promise<Share | undefined> {
  return (await deleteShares(db, actor, and(eq(shares.taskId, taskId), eq(shares.userId, userId))))[0];
}

/** Returns how many there were. */
export async function deleteSharesHeld(db: Db, actor: string, repositoryId: string, holders: User[]): Promise<number> {
  const ids = holders.map(({ id }) => id);
  const itsTasks = db.select({ id: tasks.id }).from(tasks).where(eq(tasks.repositoryId, repositoryId));
  return (await deleteShares(db, actor, and(inArray(shares.userId, ids), inArray(shares.taskId, itsTasks)))).length;
}
