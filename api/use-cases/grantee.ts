import { z } from "zod";
import { invalid } from "../../domain/errors.ts";
import { DEFAULT_AGENT } from "../../domain/settings.ts";
import type { Db } from "../../infra/db/database.ts";
import type { User } from "../../infra/db/schema/accounts.ts";
import { ensureUser, findUser, findUserById } from "../../infra/db/users.ts";
import type { Caller } from "../access.ts";

export const granteeKind = z
  .enum(["person", "agent"])
  .optional()
  .describe("What the login is meant to be. Someone else's agent gets nothing without `agent`.");

/**
 * Who is to get access or a share. Anyone can create an agent under a colleague's name, so an agent counts only when it
 * was asked for, or is the caller's own.
 */
export async function resolveGrantee(
  db: Db,
  caller: Caller,
  login: string,
  kind: User["kind"] | undefined,
): Promise<User> {
  const mayBeNew = kind !== "agent" || login.toLowerCase() === DEFAULT_AGENT;
  const user = await (mayBeNew ? ensureUser(db, login) : findUser(db, login));
  if (!user) throw invalid("kind", `There is no agent named ${login}. Check the login, or have it created first.`);
  if (user.kind === kind || (!kind && (user.kind === "person" || user.creatorId === caller.user.id))) return user;
  if (user.kind === "person") throw invalid("kind", `${user.login} is a person, not an agent. Check the login.`);
  const creator = user.creatorId && (await findUserById(db, user.creatorId));
  throw invalid(
    "kind",
    `${user.login} is not a person, but an agent${creator ? ` that ${creator.login} created` : ""}. If you mean that agent, choose the kind \`agent\`. If not, an instance admin can delete it to free the login.`,
  );
}
