import { isDeepStrictEqual } from "node:util";
import { isInstanceAdmin } from "../../app/access/permissions.ts";
import type { Services } from "../../app/services.ts";
import { enforce } from "../../domain/access-rules.ts";
import type { FieldFault } from "../../domain/errors.ts";
import {
  type Configuration,
  mergeSettings,
  type OwnSettings,
  ownOf,
  reconcileSettings,
  usableProviders,
  valuesOf,
} from "../../domain/inheritance/configuration.ts";
import { stateOf } from "../../domain/inheritance/own-settings.ts";
import { PROVIDER_NAMES, type Provider } from "../../domain/providers.ts";
import { DEFAULT_AGENT, type Settings } from "../../domain/settings.ts";
import type { Db } from "../../infra/db/database.ts";
import { providersWithKey } from "../../infra/db/stored-keys.ts";
import { ensureUser, findUser } from "../../infra/db/users.ts";
import { authorizeInstance, type Caller } from "../access.ts";
import { refuseFaults } from "../input.ts";
import { TERMS } from "./settings-input.ts";

export interface SettingsRequest {
  stored: Configuration;
  /** What it is to have of its own. */
  own: OwnSettings;
  /** What it inherits the rest from, with the cap over all repositories. */
  parent: Configuration & { usdPerDay: number | null };
  acceptsTerms: boolean | undefined;
}

const NO_TERMS = { field: "accept_terms", message: `${TERMS} Send \`accept_terms: true\` to agree.` };
const NO_AGENT = {
  field: "agent",
  message: "`agent` must be the login of an agent account. POST /api/v1/agents makes one.",
};
const NOT_THEIR_PRICES = {
  field: "prices",
  message: "`prices` can be changed only by an instance admin while the company pays, since its cap counts by them.",
};

/** A token may change settings only where no person's key pays, before or after. */
export function authorizeToken(caller: Caller, { instancePays, payerId }: Configuration, payer: unknown): void {
  if (payer === "instance" ? payerId === null : instancePays && payer !== "personal") return;
  const doing = "change review settings that a person's own key pays for";
  enforce(caller, "admin", { doing, permission: "admin", only: "session" });
}

async function findAgent(db: Db, login: string): Promise<string | null> {
  const agent = await (login.toLowerCase() === DEFAULT_AGENT ? ensureUser(db, login) : findUser(db, login));
  return agent?.kind === "agent" ? agent.login : null;
}

function missingKey(settings: Settings, withKeys: Provider[], instancePays: boolean): FieldFault[] {
  const { provider, usable } = usableProviders(settings, withKeys);
  if (settings.runtime === "static" || usable.length > 0) return [];
  const which = provider ? `${PROVIDER_NAMES[provider]} model key` : "model key";
  const message = instancePays
    ? `The company has no ${which}. An instance admin can save one, in the instance's settings.`
    : `You have no ${which}, and every review uses your model key. Save one first: PUT /api/v1/user/model-keys/${provider ?? "{provider}"}.`;
  return [{ field: "provider", message }];
}

/** What to store, or one 422 with every fault. Turning reviews off needs no key and no terms, and leaves the payer as it is. */
export async function checkSettings(
  services: Services,
  tx: Db,
  caller: Caller,
  { stored, own, parent, acceptsTerms }: SettingsRequest,
): Promise<Configuration> {
  const { enabled, instancePays } = stateOf(own, parent);
  authorizeToken(caller, stored, instancePays ? "instance" : "personal");
  if (instancePays && !stored.instancePays) authorizeInstance(services, caller, "giveCompanyKey");
  if (stored.settings && isDeepStrictEqual(own, { ...ownOf(stored), enabled: false }))
    return { ...stored, enabled, ownSettings: own };

  const payerId = instancePays ? null : enabled ? caller.user.id : stored.payerId;
  const withKeys = enabled ? await providersWithKey(tx, payerId) : null;
  const { settings, faults } = reconcileSettings(mergeSettings(own, parent), withKeys, parent.usdPerDay);
  const agent = await findAgent(tx, settings.agent);
  const hasNewPrices = [stored, parent].every((each) => !isDeepStrictEqual(valuesOf(each).prices, settings.prices));
  refuseFaults([
    ...(instancePays && hasNewPrices && !isInstanceAdmin(services, caller.user) ? [NOT_THEIR_PRICES] : []),
    ...(enabled && !instancePays && !acceptsTerms ? [NO_TERMS] : []),
    ...(agent ? [] : [NO_AGENT]),
    ...faults,
    ...(withKeys ? missingKey(settings, withKeys, instancePays) : []),
  ]);
  const ownSettings: OwnSettings = {
    ...own,
    ...(own.agent && agent && { agent }),
    // An instance save then neither starts these settings, nor moves them or their prices to another key.
    ...(!instancePays && { enabled, ...((enabled || own.prices) && { payer: "personal" }) }),
  };
  return { enabled, instancePays, payerId, settings: { ...settings, agent: agent ?? settings.agent }, ownSettings };
}
