import { and, eq, inArray, isNotNull } from "drizzle-orm";
import { agentPermission, highest, type Permission } from "../../domain/access.ts";
import { type AccessGrant, grantedPermission, grantsNaming } from "../../domain/access-grants.ts";
import { bearingOn, listGrants } from "../../infra/db/access-grants.ts";
import { findCollaborator } from "../../infra/db/collaborators.ts";
import { accessGrants } from "../../infra/db/schema/access.ts";
import type { User } from "../../infra/db/schema/accounts.ts";
import { collaborators } from "../../infra/db/schema/repositories.ts";
import { getUser } from "../../infra/db/users.ts";
import { ifForgeFails } from "../../infra/forges/errors.ts";
import type { Services } from "../services.ts";
import { listFollowed, syncForgeAccess } from "./forge-access.ts";

/** Whether ASSAY_ADMINS names them. */
export function isNamedAdmin({ config }: Pick<Services, "config">, user: User): boolean {
  return config.admins.includes(user.login.toLowerCase());
}

export function isInstanceAdmin(services: Pick<Services, "config">, user: User): boolean {
  return user.kind === "person" && !user.disabledAt && (user.isAdmin || isNamedAdmin(services, user));
}

interface Sources {
  repositoryId: string;
  grants: AccessGrant[];
  /** Their permission as a collaborator. */
  entry: Permission | null;
}

/** The most that anything gives someone. An instance admin is an admin of every repository. */
export function permissionFrom(services: Services, user: User, { repositoryId, grants, entry }: Sources) {
  if (user.disabledAt) return null;
  if (isInstanceAdmin(services, user)) return "admin";
  return highest([entry, grantedPermission(grantsNaming(user, grants), repositoryId)]);
}

/** What someone would hold with this entry as a collaborator, or with null without one. */
export async function permissionWith(services: Services, repositoryId: string, user: User, entry: Permission | null) {
  const grants = await listGrants(services.db, repositoryId);
  return permissionFrom(services, user, { repositoryId, grants, entry });
}

export async function permissionOn(services: Services, repositoryId: string, user: User): Promise<Permission | null> {
  if (user.disabledAt) return null;
  if (isInstanceAdmin(services, user)) return "admin";
  await syncForgeAccess(services, user.id, repositoryId);
  const row = await findCollaborator(services.db, repositoryId, user.id);
  if (!row?.creatorPermission || !user.creatorId)
    return permissionWith(services, repositoryId, user, row?.permission ?? null);
  const creatorHas = await permissionOn(services, repositoryId, await getUser(services.db, user.creatorId));
  return agentPermission(row.permission, row.creatorPermission, creatorHas);
}

export type PermissionLookup = (repositoryId: string, user: User) => Promise<Permission | null>;

/** `permissionOn` for the rows of a list, in three queries. Only an agent, or a forge that is due to be asked, costs more. */
export async function loadPermissions(
  services: Services,
  repositoryIds: string[],
  users: User[],
): Promise<PermissionLookup> {
  const { db, config } = services;
  const userIds = users.map(({ id }) => id);
  const [grants, entries, due] = await Promise.all([
    db.select().from(accessGrants).where(bearingOn(repositoryIds)),
    db
      .select()
      .from(collaborators)
      .where(and(inArray(collaborators.repositoryId, repositoryIds), inArray(collaborators.userId, userIds))),
    listFollowed(services, userIds, repositoryIds, config.durations.accessMs),
  ]);
  return async (repositoryId, user) => {
    const isDue = due.some(({ identity, repository }) => identity.userId === user.id && repository.id === repositoryId);
    if (isDue || user.kind === "agent") return permissionOn(services, repositoryId, user);
    const entry = entries.find((each) => each.userId === user.id && each.repositoryId === repositoryId);
    return permissionFrom(services, user, { repositoryId, grants, entry: entry?.permission ?? null });
  };
}

/** The repositories where an agent is listed, and its access has ended with its creator's. */
export async function listLapsedRepositories(services: Services, agent: User): Promise<string[]> {
  const lapsed: string[] = [];
  const bound = and(eq(collaborators.userId, agent.id), isNotNull(collaborators.creatorPermission));
  for (const { repositoryId } of await services.db.select().from(collaborators).where(bound)) {
    const held = await permissionOn(services, repositoryId, agent).catch(ifForgeFails(null));
    if (!held) lapsed.push(repositoryId);
  }
  return lapsed;
}
