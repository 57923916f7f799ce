import { and, eq } from "drizzle-orm";
import { PROVIDERS, type Provider } from "../../domain/providers.ts";
import type { Db } from "./database.ts";
import { modelKeys } from "./schema/accounts.ts";

export async function storeKey(db: Db, userId: string, provider: Provider, sealedKey: string): Promise<void> {
  await db
    .insert(modelKeys)
    .values({ userId, provider, sealedKey })
    .onConflictDoUpdate({ target: [modelKeys.userId, modelKeys.provider], set: { sealedKey, createdAt: new Date() } });
}

export async function removeKey(db: Db, userId: string, provider: Provider): Promise<void> {
  await db.delete(modelKeys).where(and(eq(modelKeys.userId, userId), eq(modelKeys.provider, provider)));
}

/** In the order in which a run picks among them. */
export async function providersWithKey(db: Db, userId: string): Promise<Provider[]> {
  const rows = await db.select({ provider: modelKeys.provider }).from(modelKeys).where(eq(modelKeys.userId, userId));
  return PROVIDERS.filter((provider) => rows.some((row) => row.provider === provider));
}
