import { z } from "zod";
import { agentChoice } from "../../domain/agent-choice.ts";
import { isUnpriced, withDefaultCaps, withoutCaps } from "../../domain/default-caps.ts";
import { invalid } from "../../domain/errors.ts";
import { DEFAULT_USD } from "../../domain/limits.ts";
import { PROVIDER_NAMES, type Provider } from "../../domain/providers.ts";
import { DEFAULT_AGENT, dollarsSchema, type Settings, settingsSchema } from "../../domain/settings.ts";
import type { Db } from "../../infra/db/database.ts";
import type { ReviewSettings } from "../../infra/db/repository-setup.ts";
import type { User } from "../../infra/db/schema/accounts.ts";
import { providersWithKey } from "../../infra/db/stored-keys.ts";
import { ensureUser, findUser } from "../../infra/db/users.ts";

const TERMS =
  "While reviews are on, every review uses your model key, as does every fix, answer and audit, and you pay for them.";

const agentAsRead = z.object({ login: z.string() }).transform(({ login }) => login);

const READ_ONLY = z.unknown().optional().describe("Ignored, so that what was read can be sent back");
const cap = (usual: number) =>
  dollarsSchema.nullish().describe(`Left out, it is ${usual} wherever the model has a price. Null is no cap.`);

export const settingsInput = settingsSchema.extend({
  agent: z.union([z.string(), agentAsRead], "must be an agent's login").default(DEFAULT_AGENT),
  enabled: z.boolean().default(true),
  accept_terms: z.boolean("must be true, to agree that every review uses your model key").optional().describe(TERMS),
  uses_key_of: READ_ONLY,
  usd_per_review: cap(DEFAULT_USD.perRun),
  usd_per_day: cap(DEFAULT_USD.perDay),
  unpriced_models: settingsSchema.shape.unpriced_models
    .unwrap()
    .optional()
    .describe("Left out, it is refuse if a dollar cap is given. Allow holds only with the default caps."),
});

export const instanceSettingsInput = settingsInput.extend({
  usd_per_day: dollarsSchema.nullable().default(null).describe("A cap over all repositories together"),
  warning: READ_ONLY,
  apply_to_existing: z.boolean().default(false).describe("Also turn on each repository that was never configured"),
});

async function agentLogin(db: Db, login: string): Promise<string> {
  const agent = await (login.toLowerCase() === DEFAULT_AGENT ? ensureUser(db, login) : findUser(db, login));
  if (agent?.kind === "agent") return agent.login;
  throw invalid("agent", "`agent` must be the login of an agent account. POST /api/v1/agents makes one.");
}

function checkConsistent({ runtime, command, provider }: Settings): void {
  const { conflict } = agentChoice(runtime, provider, null, []);
  if (conflict) throw invalid("provider", conflict);
  if (runtime === "custom" && command === null)
    throw invalid("command", "The custom runtime needs `command`, the reviewer to run in the jail.");
}

/** The providers that a run could use. */
async function usableProviders(db: Db, payer: User, settings: Settings): Promise<Provider[]> {
  const stored = await providersWithKey(db, payer.id);
  const { provider } = agentChoice(settings.runtime, settings.provider, settings.model, stored);
  const usable = stored.filter((each) => provider === null || each === provider);
  if (usable.length > 0) return usable;
  const which = provider ? `${PROVIDER_NAMES[provider]} model key` : "model key";
  const route = `PUT /api/v1/user/model-keys/${provider ?? "{provider}"}`;
  throw invalid("provider", `You have no ${which}, and every review uses your model key. Save one first: ${route}.`);
}

/** What to store. Turning reviews off needs no key and no terms, and leaves the payer as it is. */
export async function checkedSettings(
  db: Db,
  saver: User,
  { enabled, accept_terms, uses_key_of: _, ...given }: z.infer<typeof settingsInput>,
  instanceCap: number | null,
): Promise<Partial<ReviewSettings> & { settings: Settings }> {
  if (enabled && !accept_terms) throw invalid("accept_terms", `${TERMS} Send \`accept_terms: true\` to agree.`);
  const settings = { ...given, ...withDefaultCaps(given), agent: await agentLogin(db, given.agent) };
  checkConsistent(settings);
  if (!enabled) return { enabled, settings };
  const lacksPrice = settings.runtime !== "static" && isUnpriced(settings, await usableProviders(db, saver, settings));
  return { enabled, settings: lacksPrice ? withoutCaps(settings, instanceCap) : settings, payerId: saver.id };
}

/** Whether the body has any setting. One that only turns reviews off leaves the others as they are. */
export function hasSettings(body: unknown): boolean {
  return Object.keys(body ?? {}).some((key) => Object.hasOwn(settingsSchema.shape, key));
}
