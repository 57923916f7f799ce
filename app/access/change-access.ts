import { and, eq } from "drizzle-orm";
import { agentPermission, allows, type Permission } from "../../domain/access.ts";
import { deleteCollaborator, saveCollaborator } from "../../infra/db/repository-setup.ts";
import { type User, users } from "../../infra/db/schema/accounts.ts";
import { pulls } from "../../infra/db/schema/pulls.ts";
import { collaborators } from "../../infra/db/schema/repositories.ts";
import { deleteSharesHeld, listTasksSharedBy } from "../../infra/db/shares.ts";
import { findUserById } from "../../infra/db/users.ts";
import type { Services } from "../services.ts";
import { isInstanceAdmin, permissionOn } from "./permissions.ts";
import { deleteLapsedShares } from "./shares.ts";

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
  repositoryId: string,
  user: User,
  permission: Permission | null,
): Promise<RevokedWithAccess | undefined> {
  const { db } = services;
  const before = await permissionOn(services, repositoryId, user);
  const after = isInstanceAdmin(services, user) ? "admin" : permission;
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
    const save = (userId: string, held: Permission | null, creatorHolds: Permission | null) =>
      held
        ? saveCollaborator(tx, repositoryId, userId, held, creatorHolds)
        : deleteCollaborator(tx, repositoryId, userId);
    await save(user.id, permission, creatorPermission);
    for (const { agent, entry } of agents) {
      if (!entry) continue;
      const current = agentPermission(entry.permission, entry.creatorPermission, before);
      const left = current && agentPermission(current, before, after);
      await save(agent.id, left, after);
      if (left !== entry.permission) ended.agents.push(agent.login);
    }
    if (!permission) ended.shares = await deleteSharesHeld(tx, repositoryId, after ? [user] : accounts);
    if (allows(after, "write")) return;
    const theirs = and(eq(pulls.repositoryId, repositoryId), eq(pulls.fixesApprovedBy, user.login));
    const withdrawn = await tx.update(pulls).set({ fixesApprovedBy: null }).where(theirs).returning({ id: pulls.id });
    ended.approvals = withdrawn.length;
  });
  for (const task of await listTasksSharedBy(db, accounts, repositoryId))
    ended.shares += await deleteLapsedShares(services, task);
  return ended.shares + ended.approvals + ended.agents.length > 0 ? ended : undefined;
}
