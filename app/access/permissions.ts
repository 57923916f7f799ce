import { and, eq, isNotNull } from "drizzle-orm";
import { agentPermission, type Permission } from "../../domain/access.ts";
import type { User } from "../../infra/db/schema/accounts.ts";
import { collaborators } from "../../infra/db/schema/repositories.ts";
import { getUser } from "../../infra/db/users.ts";
import { ForgeError } from "../../infra/forges/errors.ts";
import type { Services } from "../services.ts";
import { syncGitHubAccess } from "./github-access.ts";

export function isInstanceAdmin({ config }: Pick<Services, "config">, user: User): boolean {
  return user.kind === "person" && (user.isAdmin || config.admins.includes(user.login.toLowerCase()));
}

/** An instance admin is an admin of every repository. */
export async function permissionOn(services: Services, repositoryId: string, user: User): Promise<Permission | null> {
  if (isInstanceAdmin(services, user)) return "admin";
  await syncGitHubAccess(services, user.id, repositoryId);
  const [row] = await services.db
    .select()
    .from(collaborators)
    .where(and(eq(collaborators.repositoryId, repositoryId), eq(collaborators.userId, user.id)));
  if (!row?.creatorPermission || !user.creatorId) return row?.permission ?? null;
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
