import { eq, sql } from "drizzle-orm";
import { pick } from "../../domain/collections.ts";
import { type Configuration, type InheritableKey, UNCONFIGURED } from "../../domain/inheritance/configuration.ts";
import { type Versions, withChanges } from "../../domain/inheritance/versions.ts";
import { type Db, only } from "./database.ts";
import { instanceSettings, type Repository, repositories } from "./schema/repositories.ts";

export type StoredSettings = Configuration & { versions: Versions };
export type InstanceSettings = StoredSettings & { usdPerDay: number | null };

const columnsOf = (stored: StoredSettings, next: Configuration, changed: InheritableKey[]) => ({
  ...pick(next, ["enabled", "settings", "instancePays", "payerId", "ownSettings"]),
  versions: withChanges(stored.versions, changed),
});

/**
 * Every change of settings, and every new repository, takes this lock first. So no repository inherits values that
 * are being replaced.
 */
export function withSettingsLocked<T>(db: Db, work: (tx: Db, instance: InstanceSettings) => Promise<T>): Promise<T> {
  return db.transaction(async (tx) => {
    await tx.execute(sql`select pg_advisory_xact_lock(hashtextextended('settings', 0))`);
    return work(tx, await readInstanceSettings(tx));
  });
}

export async function readInstanceSettings(db: Db): Promise<InstanceSettings> {
  const [row] = await db.select().from(instanceSettings);
  return row ?? { ...UNCONFIGURED, versions: {}, usdPerDay: null };
}

export async function writeInstanceSettings(
  tx: Db,
  stored: InstanceSettings,
  next: Configuration & { usdPerDay: number | null },
  changed: InheritableKey[],
): Promise<InstanceSettings> {
  const set = { ...columnsOf(stored, next, changed), usdPerDay: next.usdPerDay };
  return only(
    await tx.insert(instanceSettings).values(set).onConflictDoUpdate({ target: instanceSettings.id, set }).returning(),
  );
}

/** Those that are hidden too, since a GitHub App that is installed again brings them back. */
export function listAllRepositories(db: Db): Promise<Repository[]> {
  return db.select().from(repositories).orderBy(repositories.slug);
}

export async function writeSettings(tx: Db, stored: Repository, next: Configuration, changed: InheritableKey[]) {
  const values = columnsOf(stored, next, changed);
  await tx.update(repositories).set(values).where(eq(repositories.id, stored.id));
  return { ...stored, ...values };
}
