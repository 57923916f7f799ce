import { z } from "zod";
import { TASK_LEVELS } from "../../domain/access.ts";
import { loginSchema } from "../../domain/logins.ts";
import { invalid } from "../../domain/problem.ts";
import type { Db } from "../../infra/db/database.ts";
import { deleteShare, saveShare, sharesOf } from "../../infra/db/shares.ts";
import { ensureUser, findUser, findUserById } from "../../infra/db/users.ts";
import type { Services } from "../../infra/services.ts";
import { type Caller, type NumberedRef, taskFor } from "../access.ts";
import { isId, namedPage, parse, type WithBody, type WithQuery } from "../input.ts";
import { showPage } from "../views/common.ts";
import { showShare } from "../views/sharing.ts";

export const shareInput = z.object({
  user_id: loginSchema.describe("A user's id, or a login, which need not have signed in yet"),
  level: z.literal(Object.values(TASK_LEVELS)).describe("1 read, 2 edit, 3 manage"),
});

const findHolder = (db: Db, name: string) => (isId(name) ? findUserById(db, name) : findUser(db, name));

export async function listShares(services: Services, caller: Caller, input: NumberedRef & WithQuery) {
  const { task } = await taskFor(services, caller, input, "listShares");
  return showPage(await sharesOf(services.db, task.id, parse(namedPage, input.query)), showShare);
}

export async function shareTask(services: Services, caller: Caller, input: NumberedRef & WithBody) {
  const { db } = services;
  const { task } = await taskFor(services, caller, input, "share");
  const { user_id, level } = parse(shareInput, input.body);
  const user = await (isId(user_id) ? findUserById(db, user_id) : ensureUser(db, user_id));
  if (!user) throw invalid("user_id", "No user has this id. Give their login instead.");
  const grant = { level, grantedBy: caller.user.login };
  await saveShare(db, { ...grant, taskId: task.id, userId: user.id });
  return showShare({ ...grant, user });
}

export async function revokeShare(services: Services, caller: Caller, input: NumberedRef & { login: string }) {
  const { task } = await taskFor(services, caller, input, "share");
  const user = await findHolder(services.db, input.login);
  if (user) await deleteShare(services.db, task.id, user.id);
}
