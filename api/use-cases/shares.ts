import { z } from "zod";
import { deleteLapsedShares, isMember, loadShares, MAX_SHARE_CHAIN, shareChain } from "../../app/access/shares.ts";
import type { Services } from "../../app/services.ts";
import { loginSchema, managesTask, TASK_LEVELS } from "../../domain/access.ts";
import { invalid, Problem } from "../../domain/errors.ts";
import type { Db } from "../../infra/db/database.ts";
import { deleteShare, pageOfShares, saveShare } from "../../infra/db/shares.ts";
import { findUser, findUserById } from "../../infra/db/users.ts";
import { authorizeTask, type Caller, type NumberedRef } from "../access.ts";
import { isId, namedPage, parse, type WithBody, type WithQuery } from "../input.ts";
import { showShare } from "../views/sharing.ts";
import { granteeKind, resolveGrantee } from "./grantee.ts";

export const shareInput = z.object({
  user_id: loginSchema.describe("A user's id, or a login, which need not have signed in yet"),
  level: z.literal(Object.values(TASK_LEVELS)).describe("1 read, 2 edit, 3 manage"),
  kind: granteeKind,
});

const findHolder = (db: Db, name: string) => (isId(name) ? findUserById(db, name) : findUser(db, name));

export async function listShares(services: Services, caller: Caller, input: NumberedRef & WithQuery) {
  const { task } = await authorizeTask(services, caller, input, "listShares");
  const page = await pageOfShares(services.db, task.id, parse(namedPage, input.query));
  const { chainOf } = await loadShares(services, [task]);
  const items = [];
  for (const { user, share } of page.items)
    if ((await chainOf(task, user.id)).length > 0) items.push(showShare({ ...share, user }));
  return { items, next: page.next };
}

export async function shareTask(services: Services, caller: Caller, input: NumberedRef & WithBody) {
  const { db } = services;
  const { task, permission } = await authorizeTask(services, caller, input, "share");
  const { user_id, level, kind } = parse(shareInput, input.body);
  const user = await (isId(user_id) ? findUserById(db, user_id) : resolveGrantee(db, caller, user_id, kind));
  if (!user) throw invalid("user_id", "No user has this id. Give their login instead.");
  const chain = managesTask(caller.user.login, permission, task) ? [] : await shareChain(services, task, caller.user);
  if (chain.length >= MAX_SHARE_CHAIN) {
    const message = `This task came to you through ${MAX_SHARE_CHAIN} shares, which is the limit. Ask an admin to share it.`;
    throw new Problem(409, "share_chain_too_long", message);
  }
  // A share that the caller's own share depends on keeps its grantor, or the two would depend only on each other.
  const given = chain.find(({ userId }) => userId === user.id) ?? {
    taskId: task.id,
    userId: user.id,
    grantedBy: caller.user.login,
    forMember: await isMember(services, task.repositoryId, user),
  };
  const had = await saveShare(db, caller.user.login, { ...given, level });
  if (had === TASK_LEVELS.manage && level < TASK_LEVELS.manage)
    await deleteLapsedShares(services, caller.user.login, task);
  return showShare({ ...given, level, user });
}

export async function revokeShare(services: Services, caller: Caller, input: NumberedRef & { login: string }) {
  const { task } = await authorizeTask(services, caller, input, "share");
  const user = await findHolder(services.db, input.login);
  const share = user && (await deleteShare(services.db, caller.user.login, { taskId: task.id, userId: user.id }));
  if (share?.level === TASK_LEVELS.manage) await deleteLapsedShares(services, caller.user.login, task);
}
