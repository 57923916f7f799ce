import { and, eq, exists, inArray, isNull, or, sql } from "drizzle-orm";
import { bearingOn } from "./access-grants.ts";
import type { Db } from "./database.ts";
import { accessGrants } from "./schema/access.ts";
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

/** The personal payers of these repositories. */
export function listPayersOf(db: Db, repositoryIds: string[]) {
  return db
    .select({ repositoryId: repositories.id, user: users })
    .from(repositories)
    .innerJoin(users, eq(users.id, repositories.payerId))
    .where(inArray(repositories.id, repositoryIds));
}

/**
 * The instance's admins, and the people who are admins of a repository by name or through a group. Their access is yet
 * to be checked. A grant to everyone singles nobody out.
 */
export function listPossibleAdmins(db: Db, repositoryId: string, adminLogins: string[]): Promise<User[]> {
  const listed = db
    .select({ id: collaborators.userId })
    .from(collaborators)
    .where(and(eq(collaborators.repositoryId, repositoryId), eq(collaborators.permission, "admin")));
  const grantsOfTheirGroups = db
    .select()
    .from(accessGrants)
    .where(
      and(
        bearingOn([repositoryId]),
        eq(accessGrants.permission, "admin"),
        sql`${users.groups} ? ${accessGrants.group}`,
      ),
    );
  const isAdmin = or(
    eq(users.isAdmin, true),
    inArray(sql`lower(${users.login})`, adminLogins),
    inArray(users.id, listed),
    exists(grantsOfTheirGroups),
  );
  return db
    .select()
    .from(users)
    .where(and(eq(users.kind, "person"), isAdmin));
}
