import { managesTask, TASK_LEVELS } from "../../domain/access.ts";
import type { User } from "../../infra/db/schema/accounts.ts";
import type { Share } from "../../infra/db/schema/sharing.ts";
import type { Task } from "../../infra/db/schema/tasks.ts";
import { deleteShare, findShare, listSharesOnTasks, listUsersOfShares } from "../../infra/db/shares.ts";
import { findUserById } from "../../infra/db/users.ts";
import { ifForgeFails } from "../../infra/forges/errors.ts";
import type { Services } from "../services.ts";
import { loadPermissions, type PermissionLookup, permissionOn } from "./permissions.ts";

/** How many shares may lie between a holder and someone who manages the task through the repository. */
export const MAX_SHARE_CHAIN = 10;

/** An agent counts as a member where its creator is one, since they hold its tokens. */
async function eitherHasAccess(
  permissionOf: PermissionLookup,
  repositoryId: string,
  user: User,
  creator: User | undefined,
) {
  return Boolean((await permissionOf(repositoryId, user)) || (creator && (await permissionOf(repositoryId, creator))));
}

export async function isMember(services: Services, repositoryId: string, user: User): Promise<boolean> {
  const creator = user.creatorId ? await findUserById(services.db, user.creatorId) : undefined;
  return eitherHasAccess((id, each) => permissionOn(services, id, each), repositoryId, user, creator);
}

/**
 * A share holds only while its giver could still give it. `chainOf` returns someone's share and those that it rests on, or
 * nothing if it has lapsed. Shares that rest only on each other have lapsed.
 */
export async function loadShares(services: Services, tasks: Task[]) {
  const shares = await listSharesOnTasks(services.db, tasks);
  const users = await listUsersOfShares(services.db, shares);
  const repositoryIds = tasks.map(({ repositoryId }) => repositoryId);
  const permissionOf = await loadPermissions(services, repositoryIds, users);
  const byId = new Map<string | null, User>(users.map((user) => [user.id, user]));
  const byLogin = new Map(users.map((user) => [user.login.toLowerCase(), user]));

  async function chainOf(task: Task, holderId: string): Promise<Share[]> {
    const heldBy = (id: string) => shares.find(({ taskId, userId }) => taskId === task.id && userId === id);
    const chain: Share[] = [];
    for (let share = heldBy(holderId); share && chain.length < MAX_SHARE_CHAIN; ) {
      const [holder, giver] = [byId.get(share.userId), byLogin.get(share.grantedBy.toLowerCase())];
      if (!holder || !giver || giver.disabledAt) break;
      const creator = byId.get(holder.creatorId);
      if (share.forMember && !(await eitherHasAccess(permissionOf, task.repositoryId, holder, creator))) break;
      chain.push(share);
      if (managesTask(giver.login, await permissionOf(task.repositoryId, giver), task)) return chain;
      share = heldBy(giver.id);
      if (share?.level !== TASK_LEVELS.manage) break;
    }
    return [];
  }
  return { shares, chainOf };
}

export async function shareChain(services: Services, task: Task, user: User): Promise<Share[]> {
  if (!(await findShare(services.db, task.id, user.id))) return [];
  return (await loadShares(services, [task])).chainOf(task, user.id);
}

export async function sharedLevel(services: Services, task: Task, user: User): Promise<number | undefined> {
  return (await shareChain(services, task, user))[0]?.level;
}

/** By task id. A list must not fail for one forge, so it leaves out a share that cannot be checked. */
export async function sharedLevels(services: Services, tasks: Task[], user: User): Promise<Map<string, number>> {
  const levels = new Map<string, number>();
  const held = await listSharesOnTasks(services.db, tasks, user.id);
  const shared = tasks.filter(({ id }) => held.some(({ taskId }) => taskId === id));
  if (shared.length === 0) return levels;
  const { chainOf } = await loadShares(services, shared);
  for (const task of shared) {
    const [live] = await chainOf(task, user.id).catch(ifForgeFails([]));
    if (live) levels.set(task.id, live.level);
  }
  return levels;
}

/** Deletes them, so that they do not come back if their giver regains access. Returns how many there were. */
export async function deleteLapsedShares(services: Services, actor: string, task: Task): Promise<number> {
  const { shares, chainOf } = await loadShares(services, [task]);
  let count = 0;
  for (const share of shares) {
    if ((await chainOf(task, share.userId)).length > 0) continue;
    await deleteShare(services.db, actor, share);
    count++;
  }
  return count;
}
