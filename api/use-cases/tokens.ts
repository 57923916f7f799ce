import { z } from "zod";
import { isInstanceAdmin } from "../../app/access/permissions.ts";
import type { Services } from "../../app/services.ts";
import { agentLoginSchema, allows, FIRST_ADMIN, PERMISSIONS } from "../../domain/access.ts";
import { Problem } from "../../domain/errors.ts";
import { DEFAULT_AGENT } from "../../domain/settings.ts";
import { isReviewer, pageOfAgents, removeAgent } from "../../infra/db/agents.ts";
import { addToken, listTokensOfAgents, pageOfTokens, removeToken } from "../../infra/db/credentials.ts";
import type { Db } from "../../infra/db/database.ts";
import { recordEvent } from "../../infra/db/events.ts";
import type { User } from "../../infra/db/schema/accounts.ts";
import type { Token } from "../../infra/db/schema/credentials.ts";
import { addUser, findUser } from "../../infra/db/users.ts";
import { authorizeAgent, authorizeInstance, authorizeScopes, type Caller, notFound } from "../access.ts";
import {
  isId,
  namedPage,
  numberedPage,
  parse,
  parseAndCheck,
  requiredText,
  type WithBody,
  type WithQuery,
} from "../input.ts";
import { showToken } from "../views/accounts.ts";
import { byLogin, showPage } from "../views/common.ts";

const DEFAULT_SCOPES = ["read", "write"] as const;

export const tokenInput = z.object({
  name: requiredText(200).default("Unnamed"),
  scopes: z
    .array(z.enum(PERMISSIONS))
    .min(1)
    .optional()
    .describe("Each includes those before it. Default: read, write."),
});

export const agentInput = z.object({ login: agentLoginSchema, name: requiredText(200).nullish() });

const valuesOf = ({ id, name, scopes }: Token) => ({ id, name, scopes });

async function mint(db: Db, caller: Caller, owner: User, body: unknown) {
  const { name, scopes = DEFAULT_SCOPES.filter((scope) => allows(caller.scope, scope)) } = parse(tokenInput, body);
  authorizeScopes(caller, scopes);
  const isAsAdmin = ![owner.id, owner.creatorId].includes(caller.user.id);
  const given = {
    userId: owner.id,
    name,
    scopes: [...new Set(scopes)],
    parentId: caller.token?.id ?? null,
    adminId: isAsAdmin ? caller.user.id : (caller.token?.adminId ?? null),
  };
  return db.transaction(async (tx) => {
    const { token, secret } = await addToken(tx, given);
    await recordEvent(tx, {
      actor: caller.user.login,
      action: "token.created",
      target: owner.login,
      after: valuesOf(token),
    });
    return { ...showToken(token), login: owner.login, token: secret };
  });
}

function revoke(db: Db, caller: Caller, owner: User, id: string): Promise<void> {
  return db.transaction(async (tx) => {
    const token = isId(id) && (await removeToken(tx, owner.id, id));
    if (!token) throw notFound("token");
    await recordEvent(tx, {
      actor: caller.user.login,
      action: "token.revoked",
      target: owner.login,
      before: valuesOf(token),
    });
  });
}

async function list(db: Db, owner: User, query: unknown) {
  return showPage(await pageOfTokens(db, owner.id, parse(numberedPage, query)), showToken);
}

export function createToken({ db }: Services, caller: Caller, { body }: WithBody) {
  return mint(db, caller, caller.user, body);
}

export function listTokens({ db }: Services, { user }: Caller, { query }: WithQuery) {
  return list(db, user, query);
}

export async function revokeToken(services: Services, caller: Caller, { id }: { id: string }) {
  authorizeInstance(services, caller, "revokeToken");
  await revoke(services.db, caller, caller.user, id);
}

/** Whoever made the default agent could act as it, and an agent under an admin's login would lock that admin out. */
function isReserved(services: Services, { user }: Caller, login: string): boolean {
  if (login === DEFAULT_AGENT) return !isInstanceAdmin(services, user);
  return login === FIRST_ADMIN || services.config.admins.includes(login);
}

const loginTaken = (login: string) =>
  new Problem(409, "login_taken", `The login ${login} is taken. Choose another.`, { field: "login" });

export async function createAgent(services: Services, caller: Caller, { body }: WithBody) {
  authorizeInstance(services, caller, "manageAgents");
  const { login, name } = await parseAndCheck(agentInput, body, async ({ login }) => {
    if (login && (isReserved(services, caller, login.toLowerCase()) || (await findUser(services.db, login))))
      throw loginTaken(login);
  });
  return services.db.transaction(async (tx) => {
    const agent = await addUser(tx, { login, name, kind: "agent", creatorId: caller.user.id });
    if (!agent) throw loginTaken(login);
    await recordEvent(tx, { actor: caller.user.login, action: "agent.created", target: login });
    return mint(tx, caller, agent, { name: name ?? login });
  });
}

/** An instance admin gets everyone's. */
export async function listAgents(services: Services, { user }: Caller, { query }: WithQuery) {
  const page = await pageOfAgents(
    services.db,
    isInstanceAdmin(services, user) ? undefined : user.id,
    parse(namedPage, query),
  );
  return showPage(page, ({ creator, ...agent }) => ({ ...agent, created_by: byLogin(creator) }));
}

export async function deleteAgent(services: Services, caller: Caller, { login }: { login: string }) {
  const agent = await authorizeAgent(services, caller, login);
  if (await isReviewer(services.db, agent)) {
    const message = `Reviews are posted as ${agent.login}. Choose another \`agent\` in the review settings that name it, then delete it.`;
    throw new Problem(409, "agent_in_use", message);
  }
  await services.db.transaction(async (tx) => {
    await removeAgent(tx, agent);
    await recordEvent(tx, {
      actor: caller.user.login,
      action: "user.changed",
      target: agent.login,
      after: { deleted: true },
    });
  });
}

export async function createAgentToken(services: Services, caller: Caller, input: { login: string } & WithBody) {
  return mint(services.db, caller, await authorizeAgent(services, caller, input.login), input.body);
}

export async function listAgentTokens(services: Services, caller: Caller, input: { login: string } & WithQuery) {
  return list(services.db, await authorizeAgent(services, caller, input.login), input.query);
}

/** For the account page: the tokens of all the caller's agents, each with its agent's login. */
export async function listOwnAgentsTokens({ db }: Services, { user }: Caller) {
  return (await listTokensOfAgents(db, user.id)).map(({ login, token }) => ({ ...showToken(token), login }));
}

export async function revokeAgentToken(services: Services, caller: Caller, input: { login: string; id: string }) {
  await revoke(services.db, caller, await authorizeAgent(services, caller, input.login), input.id);
}
