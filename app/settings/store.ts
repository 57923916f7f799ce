import { isDeepStrictEqual } from "node:util";
import { pick } from "../../domain/collections.ts";
import {
  type Configuration,
  changedKeys,
  type InheritableKey,
  inheritedKeys,
  valuesOf,
} from "../../domain/inheritance/configuration.ts";
import { followInstance, type InstanceSave } from "../../domain/inheritance/follow-instance.ts";
import { fullName } from "../../domain/links.ts";
import { settingsSchema } from "../../domain/settings.ts";
import type { Db } from "../../infra/db/database.ts";
import { recordEvent } from "../../infra/db/events.ts";
import {
  type InstanceSettings,
  listAllRepositories,
  writeInstanceSettings,
  writeSettings,
} from "../../infra/db/review-settings.ts";
import type { Repository } from "../../infra/db/schema/repositories.ts";
import { listKeysByOwner, providersOf } from "../../infra/db/stored-keys.ts";
import { getUser } from "../../infra/db/users.ts";

export interface SettingsChange {
  /** As it is after the change. */
  repository: Repository;
  changed: InheritableKey[];
}

type Capped = Configuration & { usdPerDay: number | null };

/** The instance's settings as they are read and written, where `usd_per_day` is the cap over all repositories. */
export function withInstanceCap<Instance extends Capped>(instance: Instance): Instance {
  const { settings, usdPerDay } = instance;
  return { ...instance, settings: { ...(settings ?? settingsSchema.parse({})), usd_per_day: usdPerDay } };
}

async function eventValues(tx: Db, configuration: Configuration, changed: InheritableKey[]) {
  const { payerId, settings } = configuration;
  return {
    ...pick(valuesOf(configuration), changed),
    // It may hold a secret.
    ...(changed.includes("command") && settings?.command && { command: "(not recorded)" }),
    ...(changed.includes("payer") && { uses_key_of: payerId && (await getUser(tx, payerId)).login }),
    inherited: inheritedKeys(configuration).filter((key) => changed.includes(key)),
  };
}

async function recordChange(tx: Db, actor: string, target: string, before: Configuration, after: Configuration) {
  const changed = changedKeys(before, after);
  if (changed.length === 0) return;
  await recordEvent(tx, {
    actor,
    action: "settings.changed",
    target,
    before: await eventValues(tx, before, changed),
    after: await eventValues(tx, after, changed),
  });
}

/** Call it under `withSettingsLocked`, and `applyChanges` after the commit. A null `actor` records no event. */
export async function storeSettings(
  tx: Db,
  actor: string | null,
  stored: Repository,
  next: Configuration,
): Promise<SettingsChange> {
  if (actor) await recordChange(tx, actor, fullName(stored), stored, next);
  const changed = changedKeys(stored, next);
  return { repository: await writeSettings(tx, stored, next, changed), changed };
}

/** Stores the instance's settings, and works each repository's out again. `kept` names those that did not follow. */
export async function storeInstanceSettings(
  tx: Db,
  actor: string,
  stored: InstanceSettings,
  next: Capped,
  save: Pick<InstanceSave, "saverId" | "applyToExisting">,
) {
  const [before, after] = [withInstanceCap(stored), withInstanceCap(next)];
  await recordChange(tx, actor, "instance", before, after);
  const instance = await writeInstanceSettings(tx, stored, next, changedKeys(before, after));
  const keys = await listKeysByOwner(tx);
  const keysOf = (payerId: string | null) => providersOf(keys.get(payerId));
  const changes: SettingsChange[] = [];
  const kept: { repository: string; reason: string }[] = [];
  for (const repository of await listAllRepositories(tx)) {
    const { next, keptBecause } = followInstance(repository, { ...save, instance, keysOf });
    if (next === repository || (repository.removedAt && next.enabled && !repository.enabled)) continue;
    // The instance's event already has the values that were merely inherited.
    const isOwnEvent = (["enabled", "instancePays", "payerId", "ownSettings"] as const).some(
      (column) => !isDeepStrictEqual(repository[column], next[column]),
    );
    const change = await storeSettings(tx, isOwnEvent ? actor : null, repository, next);
    if (repository.removedAt) continue;
    if (change.changed.length > 0) changes.push(change);
    if (keptBecause) kept.push({ repository: fullName(repository), reason: keptBecause });
  }
  return { instance, changes, kept };
}
