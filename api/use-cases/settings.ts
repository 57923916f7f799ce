import { announceLimits } from "../../app/quota/announce.ts";
import { unpricedWarning } from "../../app/quota/unpriced.ts";
import { stopUnwantedRuns } from "../../app/runs/cancel.ts";
import type { Services } from "../../app/services.ts";
import { retryUnpublished } from "../../app/sync/catch-up.ts";
import type { Db } from "../../infra/db/database.ts";
import {
  applySettingsWhereUnset,
  type InstanceSettings,
  type ReviewSettings,
  readInstanceSettings,
  writeInstanceSettings,
  writeSettings,
} from "../../infra/db/repository-setup.ts";
import { getUser } from "../../infra/db/users.ts";
import { authorizeInstance, authorizeRepository, type Caller, type RepositoryRef } from "../access.ts";
import { parse, type WithBody } from "../input.ts";
import { checkedSettings, hasSettings, instanceSettingsInput, settingsInput } from "./settings-input.ts";

async function show(db: Db, { enabled, settings, payerId }: ReviewSettings) {
  if (!settings) return { enabled };
  const uses_key_of = enabled && payerId ? { login: (await getUser(db, payerId)).login } : null;
  return { enabled, ...settings, agent: { login: settings.agent }, uses_key_of };
}

async function showInstance(db: Db, stored: InstanceSettings) {
  const warning = stored.usdPerDay === null ? null : await unpricedWarning(db);
  const cap = stored.settings && { usd_per_day: stored.usdPerDay };
  return { ...(await show(db, stored)), ...cap, ...(warning && { warning }) };
}

export async function getSettings(services: Services, caller: Caller, input: RepositoryRef) {
  return show(services.db, (await authorizeRepository(services, caller, input, "read")).repository);
}

export async function saveSettings(services: Services, caller: Caller, input: RepositoryRef & WithBody) {
  const { db } = services;
  const { repository } = await authorizeRepository(services, caller, input, "configure");
  const given = parse(settingsInput, input.body);
  const keepsSettings = !given.enabled && repository.settings !== null && !hasSettings(input.body);
  const values = keepsSettings
    ? { enabled: false }
    : await checkedSettings(db, caller.user, given, (await readInstanceSettings(db)).usdPerDay);
  const saved = await writeSettings(db, repository.id, values);
  await stopUnwantedRuns(services, saved);
  if (saved.connectionId && saved.settings?.mode !== repository.settings?.mode) await retryUnpublished(services, saved);
  await announceLimits(services);
  return show(db, saved);
}

export async function getInstanceSettings(services: Services, caller: Caller) {
  authorizeInstance(services, caller, "readDefaults");
  return showInstance(services.db, await readInstanceSettings(services.db));
}

export async function saveInstanceSettings(services: Services, caller: Caller, { body }: WithBody) {
  const { db } = services;
  authorizeInstance(services, caller, "configureDefaults");
  const { apply_to_existing, usd_per_day: usdPerDay, warning: _, ...given } = parse(instanceSettingsInput, body);
  let values: Partial<InstanceSettings> = { enabled: false };
  if (given.enabled || hasSettings(body))
    values = { ...(await checkedSettings(db, caller.user, given, usdPerDay)), usdPerDay };
  const saved = await db.transaction(async (tx) => {
    const saved = await writeInstanceSettings(tx, values);
    if (saved.enabled && apply_to_existing) await applySettingsWhereUnset(tx, saved);
    return saved;
  });
  await announceLimits(services);
  return showInstance(db, saved);
}
