import { and, eq } from "drizzle-orm";
import { PROVIDERS, type Provider } from "../../domain/providers.ts";
import type { Db } from "./database.ts";
import { modelKeys } from "./schema/accounts.ts";

export async function storeKey(db: Db, key: Omit<typeof modelKeys.$inferSelect, "createdAt">): Promise<void> {
  await db
    .insert(modelKeys)
    .values(key)
    .onConflictDoUpdate({ target: [modelKeys.userId, modelKeys.provider], set: { ...key, createdAt: new Date() } });
}

export async function removeKey(db: Db, userId: string, provider: Provider): Promise<void> {
  await db.delete(modelKeys).where(and(eq(modelKeys.userId, userId), eq(modelKeys.provider, provider)));
}

/** In the order in which a run picks among them. */
export async function listKeys(db: Db, userId: string) {
  const rows = await db.select().from(modelKeys).where(eq(modelKeys.userId, userId));
  return PROVIDERS.flatMap((name) => rows.filter((row) => row.provider === name));
}

export async function providersWithKey(db: Db, userId: string): Promise<Provider[]> {
  return (await listKeys(db, userId)).map(({ provider }) => provider);
}
