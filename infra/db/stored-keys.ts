import { and, eq, sql } from "drizzle-orm";
import { groupBy } from "../../domain/collections.ts";
import { PROVIDERS, type Provider } from "../../domain/providers.ts";
import type { Db } from "./database.ts";
import { modelKeys } from "./schema/accounts.ts";
import { companyKeys } from "./schema/company-keys.ts";

/** A person's id, or null for the company. */
export type KeyOwner = string | null;
export type StoredKey = Omit<typeof companyKeys.$inferSelect, "createdAt"> & { userId: KeyOwner };

const tableOf = (userId: KeyOwner) => (userId === null ? companyKeys : modelKeys);
const isKey = (userId: KeyOwner, provider: Provider) =>
  and(eq(tableOf(userId).provider, provider), userId === null ? undefined : eq(modelKeys.userId, userId));

const inOrderOfUse = (keys: StoredKey[]) => PROVIDERS.flatMap((name) => keys.filter((key) => key.provider === name));

export async function storeKey(db: Db, { userId, ...key }: StoredKey): Promise<void> {
  const set = { ...key, createdAt: sql`now()` };
  if (userId === null)
    await db.insert(companyKeys).values(key).onConflictDoUpdate({ target: companyKeys.provider, set });
  else
    await db
      .insert(modelKeys)
      .values({ userId, ...key })
      .onConflictDoUpdate({ target: [modelKeys.userId, modelKeys.provider], set });
}

/** Changes nothing if the key has been replaced since it was read. */
export async function updateKey(db: Db, key: StoredKey, values: Partial<Pick<StoredKey, "refusal" | "sealedKey">>) {
  const table = tableOf(key.userId);
  await db
    .update(table)
    .set(values)
    .where(and(isKey(key.userId, key.provider), eq(table.sealedKey, key.sealedKey)));
}

/** False if there was none. */
export async function removeKey(db: Db, userId: KeyOwner, provider: Provider): Promise<boolean> {
  return (await db.delete(tableOf(userId)).where(isKey(userId, provider)).returning()).length > 0;
}

/** In the order in which a run picks among them. */
export async function listKeys(db: Db, userId: KeyOwner): Promise<StoredKey[]> {
  if (userId !== null) return inOrderOfUse(await db.select().from(modelKeys).where(eq(modelKeys.userId, userId)));
  return inOrderOfUse((await db.select().from(companyKeys)).map((key) => ({ ...key, userId })));
}

/** Everyone's keys and the company's, for work on many repositories. */
export async function listKeysByOwner(db: Db): Promise<Map<KeyOwner, StoredKey[]>> {
  const all = [...(await db.select().from(modelKeys)), ...(await listKeys(db, null))];
  return groupBy(inOrderOfUse(all), (key) => key.userId);
}

export const providersOf = (keys: StoredKey[] = []): Provider[] => keys.map(({ provider }) => provider);

export async function providersWithKey(db: Db, userId: KeyOwner): Promise<Provider[]> {
  return providersOf(await listKeys(db, userId));
}
