import { and, type Column, eq, inArray, isNull, or, sql } from "drizzle-orm";
import type { AccessGrant } from "../../domain/access-grants.ts";
import type { Db } from "./database.ts";
import { accessGrants } from "./schema/access.ts";
import type { User } from "./schema/accounts.ts";

const is = (column: Column, value: string | null) => (value === null ? isNull(column) : eq(column, value));

/** The instance's grants, and those of these repositories. */
export const bearingOn = (repositoryIds: string[]) =>
  or(isNull(accessGrants.repositoryId), inArray(accessGrants.repositoryId, repositoryIds));

/** The instance's, and the repository's own. */
export function listGrants(db: Db, repositoryId: string | null): Promise<AccessGrant[]> {
  return db
    .select()
    .from(accessGrants)
    .where(bearingOn(repositoryId === null ? [] : [repositoryId]))
    .orderBy(sql`${accessGrants.group} nulls first`);
}

/** Those that name a user, on any repository. */
export async function listGrantsFor(db: Db, user: User): Promise<AccessGrant[]> {
  const namesThem = or(isNull(accessGrants.group), inArray(accessGrants.group, user.groups));
  return user.kind === "person" ? db.select().from(accessGrants).where(namesThem) : [];
}

/** With a null permission it is deleted. Returns the permission that it had. Call it in a transaction. */
export async function replaceGrant(
  tx: Db,
  { repositoryId, group }: Omit<AccessGrant, "permission">,
  permission: AccessGrant["permission"] | null,
): Promise<AccessGrant["permission"] | null> {
  await tx.execute(sql`select pg_advisory_xact_lock(hashtext('access grants'))`);
  const same = and(is(accessGrants.repositoryId, repositoryId), is(accessGrants.group, group));
  const [before] = await tx.delete(accessGrants).where(same).returning();
  if (permission) await tx.insert(accessGrants).values({ repositoryId, group, permission });
  return before?.permission ?? null;
}
