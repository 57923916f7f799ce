import { PROVIDER_NAMES } from "../../domain/providers.ts";
import { misplacedKey } from "../../domain/upstream/key-issuer.ts";
import { listKeys, type StoredKey, updateKey } from "../../infra/db/stored-keys.ts";
import { checkKey } from "../../infra/proxy/check-key.ts";
import { secretPlaces } from "../../infra/secrets/secrets.ts";
import type { KeyRef } from "../../workflows/contracts.ts";
import type { Services } from "../services.ts";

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
  const stored = (await listKeys(db, userId)).find((key) => key.provider === provider);
  if (!stored) return null;
  const refusal = await checkKey(provider, openStoredKey(services, stored));
  await updateKey(db, stored, { refusal });
  return refusal;
}

export function keyWarning({ provider, refusal }: Pick<StoredKey, "provider" | "refusal">): string | undefined {
  if (!refusal) return undefined;
  const fix =
    refusal === "key"
      ? "Check the key and its provider, and save it again."
      : "Save it again with the ID of a workspace that it may use (`workspace_id`).";
  return `${PROVIDER_NAMES[provider]} refused this key when it was saved, so reviews that use it will fail. ${fix}`;
}
