import { and, eq, gt, inArray } from "drizzle-orm";
import type { Db } from "./database.ts";
import { type PageRequest, pageOf } from "./lists/page.ts";
import { users } from "./schema/accounts.ts";
import { shares } from "./schema/sharing.ts";

/** By task id. */
export async function sharedLevels(db: Db, userId: string, taskIds: string[]): Promise<Map<string, number>> {
  const rows = await db
    .select()
    .from(shares)
    .where(and(eq(shares.userId, userId), inArray(shares.taskId, taskIds)));
  return new Map(rows.map(({ taskId, level }) => [taskId, level]));
}

export function sharesOf(db: Db, taskId: string, page: PageRequest<string>) {
  const query = db
    .select({ user: users, level: shares.level, grantedBy: shares.grantedBy })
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
