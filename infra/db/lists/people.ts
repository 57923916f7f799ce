import { and, eq, gt, isNotNull, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import type { Db } from "../database.ts";
import { identities } from "../schema/access.ts";
import { users } from "../schema/accounts.ts";
import { accessChecks } from "../schema/hosted.ts";
import { collaborators } from "../schema/repositories.ts";
import { type PageRequest, pageOf } from "./page.ts";

/** `q` is a part of a login, a name or an address. */
export function pageOfPeople(db: Db, page: PageRequest<string> & { q?: string | undefined }) {
  const words = sql`lower(concat_ws(' ', ${users.login}, ${users.name}, ${users.email}))`;
  const matches = page.q ? sql`strpos(${words}, lower(${page.q})) > 0` : undefined;
  const query = db
    .select({ user: users, issuer: identities.issuer })
    .from(users)
    .leftJoin(identities, eq(identities.userId, users.id))
    .where(and(eq(users.kind, "person"), matches, gt(users.login, page.cursor ?? "")))
    .orderBy(users.login);
  return pageOf(query, page, (row) => row.user.login);
}

export async function findIssuer(db: Db, userId: string): Promise<string | null> {
  const [identity] = await db.select().from(identities).where(eq(identities.userId, userId));
  return identity?.issuer ?? null;
}

/** An agent comes with its creator and their entry, on which its own access depends. */
export function pageOfCollaborators(db: Db, repositoryId: string, page: PageRequest<string>) {
  const creators = alias(users, "creators");
  const creatorEntries = alias(collaborators, "creator_entries");
  const query = db
    .select({
      user: users,
      entry: collaborators,
      isFromForge: isNotNull(accessChecks.userId).mapWith(Boolean),
      creator: creators,
      creatorEntry: creatorEntries.permission,
    })
    .from(collaborators)
    .innerJoin(users, eq(users.id, collaborators.userId))
    .leftJoin(accessChecks, and(eq(accessChecks.userId, users.id), eq(accessChecks.repositoryId, repositoryId)))
    .leftJoin(creators, eq(creators.id, users.creatorId))
    .leftJoin(
      creatorEntries,
      and(eq(creatorEntries.userId, creators.id), eq(creatorEntries.repositoryId, repositoryId)),
    )
    .where(and(eq(collaborators.repositoryId, repositoryId), gt(users.login, page.cursor ?? "")))
    .orderBy(users.login);
  return pageOf(query, page, (row) => row.user.login);
}
