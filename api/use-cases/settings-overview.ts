import { isInstanceAdmin } from "../../app/access/permissions.ts";
import type { Services } from "../../app/services.ts";
import { instanceWarning, payerWarning, payerWarnings } from "../../app/settings/payer-warnings.ts";
import { withInstanceCap } from "../../app/settings/store.ts";
import { groupBy } from "../../domain/collections.ts";
import {
  type Configuration,
  inheritedKeys,
  shownValues,
  UNCONFIGURED,
  valuesOf,
} from "../../domain/inheritance/configuration.ts";
import { versionOf } from "../../domain/inheritance/versions.ts";
import { fullName } from "../../domain/links.ts";
import { COMPANY } from "../../domain/payer.ts";
import { pageOfRepositories } from "../../infra/db/lists/repositories.ts";
import { listPayersOf } from "../../infra/db/payers.ts";
import { listAllRepositories, readInstanceSettings, type StoredSettings } from "../../infra/db/review-settings.ts";
import { listKeys } from "../../infra/db/stored-keys.ts";
import { findUserById } from "../../infra/db/users.ts";
import { authorizeInstance, authorizeRepository, type Caller, type RepositoryRef, reachOf } from "../access.ts";
import { namedPage, parse, type WithQuery } from "../input.ts";
import { showPage } from "../views/common.ts";
import { showRepository } from "../views/repositories.ts";

async function describe(services: Services, { user }: Caller, stored: StoredSettings, parent: Configuration) {
  const { db } = services;
  const mayGiveCompanyKey = isInstanceAdmin(services, user) && (await listKeys(db, null)).length > 0;
  return {
    values: shownValues(stored, parent),
    version: versionOf(stored.versions),
    /** Who pays while reviews are on. Undefined if nobody has yet. */
    payer: stored.instancePays ? COMPANY : stored.payerId ? (await findUserById(db, stored.payerId))?.login : undefined,
    offersCompanyKey: stored.instancePays || mayGiveCompanyKey,
    /** Null where there is nothing to inherit. */
    inheritance: parent.settings && { inherited: inheritedKeys(stored), values: valuesOf(parent) },
  };
}

export type SettingsOverview = Awaited<ReturnType<typeof describe>>;

/** What a repository's settings page shows. */
export async function describeSettings(services: Services, caller: Caller, ref: RepositoryRef) {
  const access = await authorizeRepository(services, caller, ref, "read");
  const { repository, permission } = access;
  const instance = await readInstanceSettings(services.db);
  // Only its admins may see values of the instance that are not in force here.
  const parent = permission === "admin" || repository.settings ? instance : UNCONFIGURED;
  return {
    ...(await describe(services, caller, repository, parent)),
    repository: showRepository(access),
    instanceCap: instance.usdPerDay,
    warning: await payerWarning(services, repository),
  };
}

export async function describeInstanceSettings(services: Services, caller: Caller) {
  authorizeInstance(services, caller, "readDefaults");
  const instance = await readInstanceSettings(services.db);
  const shown = await describe(services, caller, withInstanceCap(instance), UNCONFIGURED);
  return { ...shown, warning: await instanceWarning(services, instance) };
}

/** How many repositories there are, which are off, and how many each payer pays for. */
export async function summarizeRepositories(services: Services, caller: Caller) {
  authorizeInstance(services, caller, "readDefaults");
  const all = (await listAllRepositories(services.db)).filter(({ removedAt }) => !removedAt);
  const on = all.filter(({ enabled }) => enabled);
  const personal = await listPayersOf(
    services.db,
    on.map(({ id }) => id),
  );
  const logins = [
    ...on.filter((each) => each.instancePays).map(() => COMPANY),
    ...personal.map(({ user }) => user.login),
  ];
  const payers = [...groupBy(logins, (login) => login)].map(([login, { length }]) => ({ login, count: length }));
  return {
    total: all.length,
    off: all.filter(({ enabled }) => !enabled).map(fullName),
    payers: payers.sort((a, b) => b.count - a.count || a.login.localeCompare(b.login)),
  };
}

/** A page of all repositories, each with why its reviews cannot run, if they are on and cannot. */
export async function listRepositoryStates(services: Services, caller: Caller, { query }: WithQuery) {
  authorizeInstance(services, caller, "readDefaults");
  const page = await pageOfRepositories(services.db, await reachOf(services, caller), parse(namedPage, query));
  const warnings = await payerWarnings(
    services,
    page.items.map(({ repository }) => repository),
  );
  return showPage(page, ({ repository }) => ({
    ...showRepository({ repository, permission: "admin" }),
    warning: warnings.get(repository.id),
  }));
}
