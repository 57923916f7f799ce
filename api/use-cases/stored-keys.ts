import { randomUUID } from "node:crypto";
import { z } from "zod";
import { keyWarning, misplacedStoredKey } from "../../app/access/model-keys.ts";
import type { Services } from "../../app/services.ts";
import { invalid, Problem } from "../../domain/errors.ts";
import { PROVIDER_NAMES, PROVIDERS } from "../../domain/providers.ts";
import { CREDENTIAL } from "../../domain/upstream/address.ts";
import { misplacedKey } from "../../domain/upstream/key-issuer.ts";
import type { CredentialRefusal } from "../../domain/upstream/provider-failure.ts";
import { recordEvent } from "../../infra/db/events.ts";
import { type KeyOwner, listKeys, providersWithKey, removeKey, storeKey } from "../../infra/db/stored-keys.ts";
import { secretPlaces } from "../../infra/secrets/secrets.ts";
import { type KeyRef, keyCheckWorkflow } from "../../workflows/contracts.ts";
import type { Caller } from "../access.ts";
import { parse, parseAndCheck, requiredText, type WithBody } from "../input.ts";

const KEY_TERMS =
  "Once you turn reviews on for a repository, every review and fix there uses your model key, and you pay for it.";

const KEY_CHECK_WAIT_MS = 5000;

const providerInput = z.object({ provider: z.enum(PROVIDERS) });

export const companyKeyInput = z.object({
  key: requiredText(4096).regex(CREDENTIAL, "holds a space or a character that no key has"),
  workspace_id: requiredText(200)
    .regex(CREDENTIAL, "holds a space or a character that no ID has")
    .nullish()
    .describe("For an Anthropic key that serves several workspaces."),
  replace: z.boolean().default(true).describe("With false, a key that is stored for the provider is kept: 409."),
});

export const modelKeyInput = companyKeyInput.extend({ accept_terms: z.boolean().optional().describe(KEY_TERMS) });

export type KeyRequest = { provider: string };

const eventAbout = ({ user }: Caller, userId: KeyOwner) => ({
  actor: user.login,
  target: userId === null ? "instance" : user.login,
});

/** For the caller's own key, or the company's. Access must have been checked. */
export async function saveKey(services: Services, caller: Caller, userId: KeyOwner, input: KeyRequest & WithBody) {
  const { provider } = parse(providerInput, input);
  const given = await parseAndCheck(
    modelKeyInput,
    input.body,
    ({ accept_terms }) => {
      if (userId && !accept_terms) throw invalid("accept_terms", `${KEY_TERMS} Send \`accept_terms: true\` to agree.`);
    },
    ({ workspace_id }) => {
      if (workspace_id && provider !== "anthropic")
        throw invalid("workspace_id", "`workspace_id` goes only with an Anthropic key. Leave it out.");
    },
    ({ key }) => {
      const misplaced = key && misplacedKey(provider, { url: services.config.upstreams[provider], key });
      if (misplaced) throw invalid("key", misplaced);
    },
  );
  const { key, workspace_id: workspaceId = null, replace } = given;
  const sealedKey = services.secrets.seal(key, secretPlaces.modelKey(userId, provider));
  await services.db.transaction(async (tx) => {
    const replaces = (await providersWithKey(tx, userId)).includes(provider);
    if (replaces && !replace) {
      const message = `${userId ? "You have" : "The company has"} a key for ${PROVIDER_NAMES[provider]} already, and it was kept. Confirm that this one is to replace it.`;
      throw new Problem(409, "key_exists", message, { field: "replace" });
    }
    await storeKey(tx, { userId, provider, sealedKey, workspaceId, refusal: null });
    const change = { before: replaces ? { provider } : null, after: { provider } };
    await recordEvent(tx, { ...eventAbout(caller, userId), action: "model_key.saved", ...change });
  });
  return { provider, warning: keyWarning({ provider, refusal: await checkOnWorker(services, { userId, provider }) }) };
}

/** Null too when no worker answers in time. One that starts later still records what it finds. */
function checkOnWorker({ temporal, config }: Services, ref: KeyRef): Promise<CredentialRefusal | null> {
  const options = { workflowId: `key-check/${randomUUID()}`, taskQueue: config.taskQueue };
  return temporal
    .withDeadline(Date.now() + KEY_CHECK_WAIT_MS, () =>
      temporal.workflow.execute(keyCheckWorkflow, { ...options, args: [ref] }),
    )
    .catch(() => null);
}

export async function describeKeys(services: Services, userId: KeyOwner) {
  return (await listKeys(services.db, userId)).map((key) => {
    const { provider, workspaceId } = key;
    return { provider, workspaceId, warning: misplacedStoredKey(services, key) ?? keyWarning(key) };
  });
}

export async function deleteKey({ db }: Services, caller: Caller, userId: KeyOwner, input: KeyRequest): Promise<void> {
  const { provider } = parse(providerInput, input);
  await db.transaction(async (tx) => {
    if (await removeKey(tx, userId, provider))
      await recordEvent(tx, { ...eventAbout(caller, userId), action: "model_key.removed", before: { provider } });
  });
}
