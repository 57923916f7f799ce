import { and, count, desc, eq, gt, inArray, isNull, notInArray, or, sql } from "drizzle-orm";
import { allows, PERMISSIONS, type Permission } from "../../../domain/access.ts";
import { type AccessGrant, grantedPermission } from "../../../domain/access-grants.ts";
import { storable } from "../../../domain/markdown/characters.ts";
import type { Db } from "../database.ts";
import { users } from "../schema/accounts.ts";
import { collaborators, type Repository, repositories } from "../schema/repositories.ts";
import { runs, tasks } from "../schema/tasks.ts";
import { type PageRequest, pageOf } from "./page.ts";

/** Which repositories a list covers: those where this user is a collaborator or has a grant, or every one. */
export interface Reach {
  userId: string;
  everywhere: boolean;
  /** Those for everyone, and for the user's groups. */
  grants: AccessGrant[];
  /** Ids of repositories where the user's entry no longer counts. */
  lapsed: string[];
}

export const membership = ({ userId, lapsed }: Reach) =>
  and(
    eq(collaborators.repositoryId, repositories.id),
    eq(collaborators.userId, userId),
    notInArray(repositories.id, lapsed),
  );

/** Whether the user has at least this permission on a row's repository. It needs the join on `membership`. */
export function holds({ everywhere, grants }: Reach, needed: Permission) {
  if (everywhere) return sql`true`;
  const isGranted = (id: string | null) => allows(grantedPermission(grants, id), needed);
  const byDefault = isGranted(null);
  const exceptions = grants.flatMap(({ repositoryId: id }) => (id && isGranted(id) !== byDefault ? [id] : []));
  return or(
    inArray(
      collaborators.permission,
      PERMISSIONS.filter((held) => allows(held, needed)),
    ),
    (byDefault ? notInArray : inArray)(repositories.id, exceptions),
  );
}

export const heldPermission = (reach: Reach) =>
  sql<Permission | null>`case when ${holds(reach, "admin")} then 'admin' when ${holds(reach, "write")} then 'write' when ${holds(reach, "read")} then 'read' end`;

export const isVisible = (reach: Reach) => and(isNull(repositories.removedAt), holds(reach, "read"));

export async function findRepositoryByName(db: Db, owner: string, name: string): Promise<Repository | undefined> {
  const [repository] = await db
    .select()
    .from(repositories)
    .where(
      and(
        sql`lower(${repositories.owner}) = lower(${storable(owner)})`,
        sql`lower(${repositories.name}) = lower(${storable(name)})`,
        isNull(repositories.removedAt),
      ),
    );
  return repository;
}

export function pageOfRepositories(db: Db, reach: Reach, page: PageRequest<string>) {
  const query = db
    .select({ repository: repositories, permission: heldPermission(reach) })
    .from(repositories)
    .leftJoin(collaborators, membership(reach))
    .where(and(isVisible(reach), gt(repositories.slug, page.cursor ?? "")))
    .orderBy(repositories.slug);
  return pageOf(query, page, (row) => row.repository.slug);
}

/** Those that have had a run since then, the busiest first, each with its payer's login. */
export function listBusyRepositories(db: Db, reach: Reach, { since, most }: { since: Date; most: number }) {
  return db
    .select({ repository: repositories, payer: users.login })
    .from(runs)
    .innerJoin(tasks, eq(tasks.id, runs.taskId))
    .innerJoin(repositories, eq(repositories.id, tasks.repositoryId))
    .leftJoin(users, eq(users.id, repositories.payerId))
    .leftJoin(collaborators, membership(reach))
    .where(and(isVisible(reach), gt(runs.createdAt, since)))
    .groupBy(repositories.id, users.id)
    .orderBy(desc(count()), repositories.slug)
    .limit(most);
}
