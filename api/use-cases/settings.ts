import type { z } from "zod";
import type { Services } from "../../app/services.ts";
import { applyChanges } from "../../app/settings/apply-changes.ts";
import { instanceWarning, payerWarning } from "../../app/settings/payer-warnings.ts";
import { storeInstanceSettings, storeSettings, withInstanceCap } from "../../app/settings/store.ts";
import { omit } from "../../domain/collections.ts";
import { UNCONFIGURED, valuesOf } from "../../domain/inheritance/configuration.ts";
import { keepsValues, replaceOwnSettings } from "../../domain/inheritance/own-settings.ts";
import { checkVersion } from "../../domain/inheritance/versions.ts";
import { fieldsOf } from "../../domain/json.ts";
import { findRepositoryByName } from "../../infra/db/lists/repositories.ts";
import {
  type InstanceSettings,
  readInstanceSettings,
  type StoredSettings,
  withSettingsLocked,
} from "../../infra/db/review-settings.ts";
import type { Repository } from "../../infra/db/schema/repositories.ts";
import { findUserById } from "../../infra/db/users.ts";
import { authorizeInstance, authorizeRepository, type Caller, notFound, type RepositoryRef } from "../access.ts";
import { parseAndCheck, type WithBody } from "../input.ts";
import { showLimits, showSettings } from "../views/settings.ts";
import { authorizeToken, checkSettings } from "./check-settings.ts";
import { givenIn, instanceSettingsInput, settingsInput } from "./settings-input.ts";

const findPayer = async ({ db }: Services, { payerId }: StoredSettings) =>
  payerId ? await findUserById(db, payerId) : undefined;

async function showRepositorySettings(services: Services, repository: Repository) {
  const { enabled, settings } = repository;
  if (!settings) return { enabled };
  return {
    ...showSettings(repository, await findPayer(services, repository)),
    limits: showLimits(settings, (await readInstanceSettings(services.db)).usdPerDay),
    warning: await payerWarning(services, repository),
  };
}

async function showInstanceSettings(services: Services, instance: InstanceSettings) {
  if (!instance.settings) return { enabled: instance.enabled };
  return {
    ...showSettings(withInstanceCap(instance), await findPayer(services, instance)),
    warning: await instanceWarning(services, instance),
  };
}

/** What is checked before the body's values: whether a token may save, and whether a newer save would be undone. */
function checkMaySave(caller: Caller, stored: StoredSettings, body: unknown): void {
  const { payer, if_version } = fieldsOf(body);
  authorizeToken(caller, stored, payer);
  if (typeof if_version === "number") checkVersion(stored.versions, if_version, valuesOf(stored));
}

export async function getSettings(services: Services, caller: Caller, input: RepositoryRef) {
  return showRepositorySettings(services, (await authorizeRepository(services, caller, input, "read")).repository);
}

export async function saveSettings(services: Services, caller: Caller, { body, ...ref }: RepositoryRef & WithBody) {
  const { id } = (await authorizeRepository(services, caller, ref, "configure")).repository;
  const change = await withSettingsLocked(services.db, async (tx, parent) => {
    const stored = await findRepositoryByName(tx, ref.owner, ref.repo);
    if (stored?.id !== id) throw notFound("repository");
    checkMaySave(caller, stored, body);
    const check = (valid: Partial<z.output<typeof settingsInput>>) => {
      const own = replaceOwnSettings(stored, givenIn(body, valid), parent);
      return checkSettings(services, tx, caller, { stored, own, parent, acceptsTerms: valid.accept_terms });
    };
    return storeSettings(tx, caller.user.login, stored, await check(await parseAndCheck(settingsInput, body, check)));
  });
  await applyChanges(services, [change]);
  return showRepositorySettings(services, change.repository);
}

export async function getInstanceSettings(services: Services, caller: Caller) {
  authorizeInstance(services, caller, "readDefaults");
  return showInstanceSettings(services, await readInstanceSettings(services.db));
}

export async function saveInstanceSettings(services: Services, caller: Caller, { body }: WithBody) {
  authorizeInstance(services, caller, "configureDefaults");
  const { instance, changes, kept, isNewCap } = await withSettingsLocked(services.db, async (tx, stored) => {
    checkMaySave(caller, withInstanceCap(stored), body);
    const check = async (valid: Partial<z.output<typeof instanceSettingsInput>>) => {
      const given = givenIn(body, valid);
      const usdPerDay = keepsValues(given) ? stored.usdPerDay : (given.usd_per_day ?? null);
      const parent = { ...UNCONFIGURED, usdPerDay };
      const own = omit(replaceOwnSettings(stored, given, parent), ["usd_per_day"]);
      const request = { stored, own, parent, acceptsTerms: valid.accept_terms };
      return { ...(await checkSettings(services, tx, caller, request)), usdPerDay };
    };
    const parsed = await parseAndCheck(instanceSettingsInput, body, check);
    const next = await check(parsed);
    const saverId = caller.via === "session" ? caller.user.id : null;
    const save = { saverId, applyToExisting: parsed.apply_to_existing };
    const saved = await storeInstanceSettings(tx, caller.user.login, stored, next, save);
    return { ...saved, isNewCap: next.usdPerDay !== stored.usdPerDay };
  });
  await applyChanges(services, changes, { isNewCap });
  return { ...(await showInstanceSettings(services, instance)), ...(kept.length > 0 && { kept }) };
}
