import { and, eq } from "drizzle-orm";
import { agentPermission, allows, type Permission } from "../../domain/access.ts";
import { setCollaborator } from "../../infra/db/collaborators.ts";
import { type User, users } from "../../infra/db/schema/accounts.ts";
import { collaborators, type Repository } from "../../infra/db/schema/repositories.ts";
import { deleteSharesHeld, listTasksSharedBy } from "../../infra/db/shares.ts";
import { findUserById } from "../../infra/db/users.ts";
import type { Services } from "../services.ts";
import { permissionOn, permissionWith } from "./permissions.ts";
import { deleteLapsedShares } from "./shares.ts";
import { withdrawApprovalsOf } from "./standing-approval.ts";

/** What was revoked together with someone's access. */
export interface RevokedWithAccess {
  shares: number;
  /** Approvals of all of a pull request's later fixes. */
  approvals: number;
  /** Their agents that lost access, or some of it. */
  agents: string[];
}

/**
 * Gives, changes or with null removes someone's access. What rested on it is checked again whenever it is used, but is
 * also deleted here, so that it does not come back if they do. Returns what ended, if anything did.
 */
export async function changeAccess(
  services: Services,
  actor: string,
  repository: Repository,
  user: User,
  permission: Permission | null,
): Promise<RevokedWithAccess | undefined> {
  const { db } = services;
  const repositoryId = repository.id;
  const before = await permissionOn(services, repositoryId, user);
  const after = await permissionWith(services, repositoryId, user, permission);
  const creator = permission && user.creatorId && (await findUserById(db, user.creatorId));
  const creatorPermission = creator ? await permissionOn(services, repositoryId, creator) : null;
  const agents = await db
    .select({ agent: users, entry: collaborators })
    .from(users)
    .leftJoin(collaborators, and(eq(collaborators.userId, users.id), eq(collaborators.repositoryId, repositoryId)))
    .where(eq(users.creatorId, user.id));
  const accounts = [user, ...agents.map(({ agent }) => agent)];

  const ended: RevokedWithAccess = { shares: 0, approvals: 0, agents: [] };
  await db.transaction(async (tx) => {
    const save = (user: User, permission: Permission | null, creatorPermission: Permission | null) =>
      setCollaborator(tx, actor, { repository, user, permission, creatorPermission });
    await save(user, permission, creatorPermission);
    for (const { agent, entry } of agents) {
      if (!entry) continue;
      const current = agentPermission(entry.permission, entry.creatorPermission, before);
      const left = current && agentPermission(current, before, after);
      await save(agent, left, after);
      if (left !== entry.permission) ended.agents.push(agent.login);
    }
    if (!permission) ended.shares = await deleteSharesHeld(tx, actor, repositoryId, after ? [user] : accounts);
    if (!allows(after, "write")) ended.approvals = await withdrawApprovalsOf(tx, actor, user, repositoryId);
  });
  for (const task of await listTasksSharedBy(db, accounts, repositoryId))
    ended.shares += await deleteLapsedShares(services, actor, task);
  return ended.shares + ended.approvals + ended.agents.length > 0 ? ended : undefined;
}
