import { and, eq, isNotNull } from "drizzle-orm";
import { agentPermission, highest, type Permission } from "../../domain/access.ts";
import { grantedPermission } from "../../domain/access-grants.ts";
import { listGrantsFor } from "../../infra/db/access-grants.ts";
import type { User } from "../../infra/db/schema/accounts.ts";
import { collaborators } from "../../infra/db/schema/repositories.ts";
import { getUser } from "../../infra/db/users.ts";
import { ForgeError } from "../../infra/forges/errors.ts";
import type { Services } from "../services.ts";
import { syncForgeAccess } from "./forge-access.ts";

/** Whether ASSAY_ADMINS names them. */
export function isNamedAdmin({ config }: Pick<Services, "config">, user: User): boolean {
  return config.admins.includes(user.login.toLowerCase());
}

export function isInstanceAdmin(services: Pick<Services, "config">, user: User): boolean {
  return user.kind === "person" && !user.disabledAt && (user.isAdmin || isNamedAdmin(services, user));
}

/** What someone holds without being a collaborator: as an instance admin, as one of everyone, or through a group. */
export async function impliedPermission(services: Services, repositoryId: string, user: User) {
  if (user.disabledAt) return null;
  if (isInstanceAdmin(services, user)) return "admin";
  return grantedPermission(await listGrantsFor(services.db, user, repositoryId), repositoryId);
}

/** The most that anything gives them. An instance admin is an admin of every repository. */
export async function permissionOn(services: Services, repositoryId: string, user: User): Promise<Permission | null> {
  const implied = await impliedPermission(services, repositoryId, user);
  if (implied === "admin" || user.disabledAt) return implied;
  await syncForgeAccess(services, user.id, repositoryId);
  const [row] = await services.db
    .select()
    .from(collaborators)
    .where(and(eq(collaborators.repositoryId, repositoryId), eq(collaborators.userId, user.id)));
  if (!row?.creatorPermission || !user.creatorId) return highest([implied, row?.permission]);
  const creatorHas = await permissionOn(services, repositoryId, await getUser(services.db, user.creatorId));
  return agentPermission(row.permission, row.creatorPermission, creatorHas);
}

/** The repositories where an agent is listed, and its access has ended with its creator's. */
export async function listLapsedRepositories(services: Services, agent: User): Promise<string[]> {
  const lapsed: string[] = [];
  const bound = and(eq(collaborators.userId, agent.id), isNotNull(collaborators.creatorPermission));
  for (const { repositoryId } of await services.db.select().from(collaborators).where(bound)) {
    const held = await permissionOn(services, repositoryId, agent).catch((error) =>
      error instanceof ForgeError ? null : Promise.reject(error),
    );
    if (!held) lapsed.push(repositoryId);
  }
  return lapsed;
}
