import { and, eq, inArray, isNull, or, sql } from "drizzle-orm";
import type { Db } from "./database.ts";
import { type User, users } from "./schema/accounts.ts";
import { collaborators, type Repository, repositories } from "./schema/repositories.ts";

/** The repositories whose reviews are on, and use this person's own key. */
export function listRepositoriesPaidBy(db: Db, userId: string): Promise<Repository[]> {
  return db
    .select()
    .from(repositories)
    .where(and(eq(repositories.payerId, userId), eq(repositories.enabled, true), isNull(repositories.removedAt)))
    .orderBy(repositories.slug);
}

const isListedAdmin = and(
  eq(collaborators.userId, users.id),
  eq(collaborators.permission, "admin"),
  isNull(users.disabledAt),
);

/** The personal payers of these repositories, and whether each is listed there as an admin. */
export function listPayersOf(db: Db, repositoryIds: string[]) {
  return db
    .select({ repositoryId: repositories.id, user: users, listedAs: collaborators.permission })
    .from(repositories)
    .innerJoin(users, eq(users.id, repositories.payerId))
    .leftJoin(collaborators, and(isListedAdmin, eq(collaborators.repositoryId, repositories.id)))
    .where(inArray(repositories.id, repositoryIds));
}

/** The instance's admins, and the people who are listed as admins of a repository. Their access is yet to be checked. */
export async function listPossibleAdmins(db: Db, repositoryId: string, adminLogins: string[]): Promise<User[]> {
  const isAdmin = or(
    eq(users.isAdmin, true),
    inArray(sql`lower(${users.login})`, adminLogins),
    eq(collaborators.repositoryId, repositoryId),
  );
  const rows = await db
    .select({ user: users })
    .from(users)
    .leftJoin(collaborators, and(isListedAdmin, eq(collaborators.repositoryId, repositoryId)))
    .where(and(eq(users.kind, "person"), isAdmin));
  return rows.map(({ user }) => user);
}
