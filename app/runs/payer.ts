import { agentChoice } from "../../domain/agent-choice.ts";
import { COMPANY, keyHolder } from "../../domain/payer.ts";
import { PROVIDER_NAMES } from "../../domain/providers.ts";
import type { RunDenial } from "../../domain/pull/intent.ts";
import { type RunConfig, stepsOf } from "../../domain/run.ts";
import type { Settings } from "../../domain/settings.ts";
import type { Allowance } from "../../domain/spend/budget.ts";
import type { Upstreams } from "../../infra/config/model-upstreams.ts";
import type { User } from "../../infra/db/schema/accounts.ts";
import type { Repository } from "../../infra/db/schema/repositories.ts";
import { listKeys, type StoredKey } from "../../infra/db/stored-keys.ts";
import { findUser, findUserById } from "../../infra/db/users.ts";
import { misplacedStoredKey, openStoredKey } from "../access/model-keys.ts";
import { permissionOn } from "../access/permissions.ts";
import type { Services } from "../services.ts";

export interface Payer {
  /** The login is `COMPANY` for the company's key. */
  user: Pick<User, "login">;
  /** The payer's keys for the providers that the settings allow, the preferred one first. */
  keys: StoredKey[];
}

const denied = (title: string, message: string) => ({
  denied: { status: 422, code: "payer_unavailable", title, message } as const,
});

type Agent = Pick<RunConfig, "provider" | "runtime">;
export type PayerCheck = Payer | { denied: RunDenial };

export function lostAccess(user: User | undefined): PayerCheck {
  const message = `${user?.login ?? "The payer"} no longer has admin access, so their model key is not used. An admin must save the review settings again; then request a review.`;
  return denied("The payer's access is gone", message);
}

/** Whether any of the payer's keys can be used for this agent. */
export function checkKeys(services: Services, login: string, stored: StoredKey[], agent: Agent): PayerCheck {
  const { provider } = agentChoice(agent.runtime, agent.provider, null, []);
  const allowed = stored.filter((key) => !provider || key.provider === provider);
  const keys = allowed.filter((key) => !misplacedStoredKey(services, key));
  if (keys.length > 0 || agent.runtime === "static") return { user: { login }, keys };
  const isCompany = login === COMPANY;
  if (allowed[0]) {
    const message = `${keyHolder(login)} must save ${isCompany ? "the company's" : "their"} ${PROVIDER_NAMES[allowed[0].provider]} model key again. ${misplacedStoredKey(services, allowed[0])}`;
    return denied("The payer's model key is for another provider", message);
  }
  const which = provider ? `${PROVIDER_NAMES[provider]} model key` : "model key";
  const message = isCompany
    ? `The company has no ${which} any more. An instance admin can save one; then request a review.`
    : `${login} has no ${which} any more. They can save one, or another admin can save the review settings; then request a review.`;
  return denied("The payer's model key is gone", message);
}

/**
 * The company pays while it keeps a key. Whoever saved the settings pays only while they are an admin and keep one.
 * A run keeps the payer that it was admitted with.
 */
export async function checkPayer(
  services: Services,
  repository: Repository,
  agent: Agent,
  admittedAs: string | null = null,
): Promise<PayerCheck> {
  const { db } = services;
  const { payerId, instancePays } = repository;
  if (admittedAs ? admittedAs === COMPANY : instancePays)
    return checkKeys(services, COMPANY, await listKeys(db, null), agent);
  const user = admittedAs ? await findUser(db, admittedAs) : payerId ? await findUserById(db, payerId) : undefined;
  if (!user || (await permissionOn(services, repository.id, user)) !== "admin") return lostAccess(user);
  return checkKeys(services, user.login, await listKeys(db, user.id), agent);
}

export function upstreamsOf(services: Services, { keys }: Payer): Upstreams {
  const { openAiApi } = services.config;
  return Object.fromEntries(keys.map((key) => [key.provider, { ...openStoredKey(services, key), openAiApi }]));
}

export function runConfigOf(
  settings: Settings,
  payer: Payer,
  { usd, allowsUnpriced }: Omit<Allowance, "tokens" | "requests">,
): RunConfig {
  const { runtime, command, prices, agent } = settings;
  const withKeys = payer.keys.map((key) => key.provider);
  const { provider, model } = agentChoice(runtime, settings.provider, settings.model, withKeys);
  const limits = { tokens: settings.tokens_per_review, requests: settings.requests_per_review, usd, allowsUnpriced };
  return {
    runtime,
    command,
    provider,
    model,
    effort: settings.effort,
    limits,
    ...(usd !== null && usd < (settings.usd_per_review ?? Number.POSITIVE_INFINITY) && { isCappedByDay: true }),
    seconds: settings.minutes_per_review * 60,
    prices,
    payer: payer.user.login,
    ...stepsOf(runtime, settings),
    environment: settings.environment,
    blockOn: settings.block_on,
    agent,
  };
}
