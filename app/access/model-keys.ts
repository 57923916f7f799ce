import { and, eq } from "drizzle-orm";
import { misplacedKey } from "../../domain/upstream/key-issuer.ts";
import { modelKeys } from "../../infra/db/schema/accounts.ts";
import { checkKey } from "../../infra/proxy/check-key.ts";
import { secretPlaces } from "../../infra/secrets/secrets.ts";
import type { KeyRef } from "../../workflows/contracts.ts";
import type { Services } from "../services.ts";

export type StoredKey = typeof modelKeys.$inferSelect;

/** Decrypts a stored model key, and says where it is sent. */
export function openStoredKey({ config, secrets }: Services, { userId, provider, sealedKey, workspaceId }: StoredKey) {
  const key = secrets.open(sealedKey, secretPlaces.modelKey(userId, provider));
  return { url: config.upstreams[provider], key, workspace: workspaceId };
}

/** Why a stored key must not be sent to its provider, if it plainly belongs to another. */
export function misplacedStoredKey(services: Services, stored: StoredKey): string | null {
  return misplacedKey(stored.provider, openStoredKey(services, stored));
}

/** Tries a stored key, and records and returns what the provider refuses about it. */
export async function checkStoredKey(services: Services, { userId, provider }: KeyRef) {
  const { db } = services;
  const byOwner = and(eq(modelKeys.userId, userId), eq(modelKeys.provider, provider));
  const [stored] = await db.select().from(modelKeys).where(byOwner);
  if (!stored) return null;
  const refusal = await checkKey(provider, openStoredKey(services, stored));
  // The key may have been replaced meanwhile.
  await db
    .update(modelKeys)
    .set({ refusal })
    .where(and(byOwner, eq(modelKeys.sealedKey, stored.sealedKey)));
  return refusal;
}
