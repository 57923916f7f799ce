import { and, eq } from "drizzle-orm";
import type { Services } from "../app/services.ts";
import { modelKeys } from "../infra/db/schema/accounts.ts";
import { checkKey } from "../infra/proxy/check-key.ts";
import { secretPlaces } from "../infra/secrets/secrets.ts";
import type { KeyRef } from "../workflows/contracts.ts";

/** Records and returns what the provider refuses about a stored key. */
export async function checkStoredKey({ config, db, secrets }: Services, { userId, provider }: KeyRef) {
  const byOwner = and(eq(modelKeys.userId, userId), eq(modelKeys.provider, provider));
  const [stored] = await db.select().from(modelKeys).where(byOwner);
  if (!stored) return null;
  const key = secrets.open(stored.sealedKey, secretPlaces.modelKey(userId, provider));
  const refusal = await checkKey(provider, { url: config.upstreams[provider], key, workspace: stored.workspaceId });
  // The key may have been replaced meanwhile.
  await db
    .update(modelKeys)
    .set({ refusal })
    .where(and(byOwner, eq(modelKeys.sealedKey, stored.sealedKey)));
  return refusal;
}
