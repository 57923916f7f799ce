import { managesTask, TASK_LEVELS } from "../../domain/access.ts";
import type { User } from "../../infra/db/schema/accounts.ts";
import type { Share } from "../../infra/db/schema/sharing.ts";
import type { Task } from "../../infra/db/schema/tasks.ts";
import { deleteShare, findShare, listSharesOnTasks } from "../../infra/db/shares.ts";
import { findUser, findUserById, getUser } from "../../infra/db/users.ts";
import { ForgeError } from "../../infra/forges/errors.ts";
import type { Services } from "../services.ts";
import { permissionOn } from "./permissions.ts";

/** How many shares may lie between a holder and someone who manages the task through the repository. */
export const MAX_SHARE_CHAIN = 10;

/** An agent counts as a member where its creator is one, since they hold its tokens. */
export async function isMember(services: Services, repositoryId: string, user: User): Promise<boolean> {
  if (await permissionOn(services, repositoryId, user)) return true;
  const creator = user.creatorId && (await findUserById(services.db, user.creatorId));
  return Boolean(creator && (await permissionOn(services, repositoryId, creator)));
}

/**
 * A share holds only while its giver could still give it. This returns the share and those that it rests on, or nothing
 * if it has lapsed. Shares that rest only on each other have lapsed.
 */
export async function shareChain(services: Services, task: Task, first: Share | undefined): Promise<Share[]> {
  const { db } = services;
  const chain: Share[] = [];
  for (let share = first; share && chain.length < MAX_SHARE_CHAIN; ) {
    if (share.forMember && !(await isMember(services, task.repositoryId, await getUser(db, share.userId)))) break;
    chain.push(share);
    const giver = await findUser(db, share.grantedBy);
    if (!giver || giver.disabledAt) break;
    if (managesTask(giver.login, await permissionOn(services, task.repositoryId, giver), task)) return chain;
    share = await findShare(db, task.id, giver.id);
    if (share?.level !== TASK_LEVELS.manage) break;
  }
  return [];
}

export async function sharedLevel(services: Services, task: Task, user: User): Promise<number | undefined> {
  return (await shareChain(services, task, await findShare(services.db, task.id, user.id)))[0]?.level;
}

/** By task id. A list must not fail for one forge, so it leaves out a share that cannot be checked. */
export async function sharedLevels(services: Services, tasks: Task[], user: User): Promise<Map<string, number>> {
  const levels = new Map<string, number>();
  const held = await listSharesOnTasks(services.db, tasks, user.id);
  for (const task of tasks) {
    const share = held.find(({ taskId }) => taskId === task.id);
    const [live] = await shareChain(services, task, share).catch((error) =>
      error instanceof ForgeError ? [] : Promise.reject(error),
    );
    if (live) levels.set(task.id, live.level);
  }
  return levels;
}

/** Deletes them, so that they do not come back if their giver regains access. Returns how many there were. */
export async function deleteLapsedShares(services: Services, task: Task): Promise<number> {
  let count = 0;
  for (const share of await listSharesOnTasks(services.db, [task])) {
    if ((await shareChain(services, task, share)).length > 0) continue;
    await deleteShare(services.db, task.id, share.userId);
    count++;
  }
  return count;
}
