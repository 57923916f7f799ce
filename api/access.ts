import { syncForgeAccess } from "../app/access/forge-access.ts";
import { isInstanceAdmin, listLapsedRepositories, permissionOn } from "../app/access/permissions.ts";
import { sharedLevel, sharedLevels } from "../app/access/shares.ts";
import type { Services } from "../app/services.ts";
import { allows, managesTask, type Permission, TASK_LEVELS } from "../domain/access.ts";
import {
  type Action,
  type Actor,
  enforce,
  INSTANCE_RULES,
  isLevelAction,
  LEVEL_RULES,
  type LevelAction,
  RULES,
} from "../domain/access-rules.ts";
import { Problem } from "../domain/errors.ts";
import { listGrantsFor } from "../infra/db/access-grants.ts";
import { findRepositoryByName, type Reach } from "../infra/db/lists/repositories.ts";
import { findRunByNumber, findTaskByNumber } from "../infra/db/lists/tasks.ts";
import { findPullByNumber } from "../infra/db/pulls.ts";
import type { User } from "../infra/db/schema/accounts.ts";
import type { Token } from "../infra/db/schema/credentials.ts";
import type { Pull } from "../infra/db/schema/pulls.ts";
import type { Repository } from "../infra/db/schema/repositories.ts";
import type { Run, Task } from "../infra/db/schema/tasks.ts";
import { findUser } from "../infra/db/users.ts";

/** The authenticated user of a request, with how they signed in and their scope. */
export interface Caller extends Actor {
  user: User;
  /** Set when `via` is a token. */
  token?: Token;
}

export interface RepositoryRef {
  owner: string;
  repo: string;
}

/** Names a pull request or a task. */
export interface NumberedRef extends RepositoryRef {
  number: number;
}

export interface RepositoryAccess {
  repository: Repository;
  /** The caller's permission there, capped by their token's scope. */
  permission: Permission;
}

export type PullAccess = RepositoryAccess & { pull: Pull };
export type TaskAccess = Omit<RepositoryAccess, "permission"> & {
  task: Task;
  /** Null for an audit. */
  pull: Pull | null;
  /** Null for someone who holds only a share. They may see nothing else of the repository. */
  permission: Permission | null;
  /** The level of the caller's share, if they hold one. */
  shared?: number | undefined;
};

export function notFound(kind: string, noun = kind): Problem {
  return new Problem(404, `${kind}_not_found`, `There is no such ${noun}, or you may not see it.`);
}

function throwNotFound(kind: string): never {
  throw notFound(kind);
}

const isValidNumber = (number: number) => Number.isInteger(number) && number > 0 && number < 2 ** 31;
const capped = ({ scope }: Caller, held: Permission) => (allows(scope, held) ? held : scope);

export function authorizeInstance(services: Services, caller: Caller, action: keyof typeof INSTANCE_RULES): void {
  const held = isInstanceAdmin(services, caller.user) ? "admin" : "write";
  enforce(caller, held, INSTANCE_RULES[action], "an instance admin");
}

export function authorizeScopes(caller: Caller, scopes: Permission[]): void {
  for (const scope of scopes) enforce(caller, "admin", { doing: "mint a token with that scope", permission: scope });
}

export async function authorizeAgent(services: Services, caller: Caller, login: string): Promise<User> {
  authorizeInstance(services, caller, "manageAgents");
  const agent = await findUser(services.db, login);
  if (agent?.kind !== "agent") throw notFound("agent");
  if (agent.creatorId !== caller.user.id) {
    const held = isInstanceAdmin(services, caller.user) ? "admin" : "write";
    enforce(caller, held, { doing: "manage this agent", permission: "admin" }, "its creator or an instance admin");
  }
  return agent;
}

async function findRepository(services: Services, caller: Caller, ref: RepositoryRef) {
  const repository = await findRepositoryByName(services.db, ref.owner, ref.repo);
  const held = repository && (await permissionOn(services, repository.id, caller.user));
  return repository && held ? { repository, held, permission: capped(caller, held) } : null;
}

/** Finds the repository and checks that the caller may do `action` there. Throws a 404 if they may not see it. */
export async function authorizeRepository(
  services: Services,
  caller: Caller,
  ref: RepositoryRef,
  action: Action,
): Promise<RepositoryAccess> {
  const { held, ...access } = (await findRepository(services, caller, ref)) ?? throwNotFound("repository");
  enforce(caller, held, RULES[action]);
  return access;
}

export async function authorizePull(
  services: Services,
  caller: Caller,
  ref: NumberedRef,
  action: Action,
): Promise<PullAccess> {
  const { held, ...access } = (await findRepository(services, caller, ref)) ?? throwNotFound("repository");
  const pull = isValidNumber(ref.number) && (await findPullByNumber(services.db, access.repository.id, ref.number));
  if (!pull) throw notFound("pull", "pull request");
  enforce(caller, held, RULES[action === "editPull" && pull.author === caller.user.login ? "editOwnPull" : action]);
  return { ...access, pull };
}

/** A task that the caller may not see gets the same 404 as one that does not exist, or whose repository does not. */
export async function authorizeTask(
  services: Services,
  caller: Caller,
  ref: NumberedRef,
  action: Action | LevelAction,
): Promise<TaskAccess> {
  const { db } = services;
  const repository = (await findRepositoryByName(db, ref.owner, ref.repo)) ?? throwNotFound("task");
  const held = await permissionOn(services, repository.id, caller.user);
  const row =
    (isValidNumber(ref.number) && (await findTaskByNumber(db, repository.id, ref.number))) || throwNotFound("task");
  const shared = await sharedLevel(services, row.task, caller.user);
  if (!held && !shared) throw notFound("task");
  const access = { repository, permission: held && capped(caller, held), shared, ...row };
  if (!isLevelAction(action)) enforce(caller, held, RULES[action]);
  else {
    const { doing, level, scope } = LEVEL_RULES[action];
    const reaches = (permission: Permission | null) =>
      levelHeld(caller, { ...access, permission }) >= TASK_LEVELS[level];
    enforce(caller, reaches(held) ? scope : null, { doing, permission: scope }, `the ${level} level`);
    // What the caller may do only as the repository's admin takes the admin scope, as it does elsewhere.
    if (scope !== "read" && !reaches(access.permission)) enforce(caller, held, { doing, permission: "admin" });
  }
  return access;
}

export function checkAuthor({ user }: Caller, author: string): void {
  if (user.login !== author) throw new Problem(403, "forbidden", "You may not reword someone else's comment.");
}

export async function getRun({ db }: Services, { task }: TaskAccess, number: number): Promise<Run> {
  const run = isValidNumber(number) && (await findRunByNumber(db, task.id, number));
  if (!run) throw notFound("run");
  return run;
}

function levelHeld({ user }: Caller, { permission, task, shared = TASK_LEVELS.read }: TaskAccess): number {
  if (!allows(permission, "write")) return shared;
  return Math.max(shared, managesTask(user.login, permission, task) ? TASK_LEVELS.manage : TASK_LEVELS.edit);
}

/** The higher of what the repository and a share give, capped by the caller's scope. */
export function taskLevel(caller: Caller, access: TaskAccess): number {
  return caller.scope === "read" ? TASK_LEVELS.read : levelHeld(caller, access);
}

/** Adds the caller's shares to a list of tasks, and drops those that only a lapsed share put there. */
export async function withShares(services: Services, { user }: Caller, list: TaskAccess[]): Promise<TaskAccess[]> {
  const levels = await sharedLevels(
    services,
    list.map(({ task }) => task),
    user,
  );
  return list
    .map((access) => ({ ...access, shared: levels.get(access.task.id) }))
    .filter(({ permission, shared }) => permission || shared);
}

/** For lists that span repositories. */
export async function reachOf(services: Services, { user }: Caller): Promise<Reach> {
  const everywhere = isInstanceAdmin(services, user);
  if (!everywhere) await syncForgeAccess(services, user.id);
  return {
    userId: user.id,
    everywhere,
    grants: everywhere ? [] : await listGrantsFor(services.db, user),
    lapsed: user.kind === "agent" ? await listLapsedRepositories(services, user) : [],
  };
}

/** The caller's permission on a row of such a list, given what `heldPermission` found for the row. */
export function listedPermission(services: Services, caller: Caller, entry: Permission | null): Permission | null {
  const held = isInstanceAdmin(services, caller.user) ? "admin" : entry;
  return held && capped(caller, held);
}
