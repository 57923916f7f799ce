import { randomUUID } from "node:crypto";
import { z } from "zod";
import { misplacedStoredKey } from "../../app/access/model-keys.ts";
import { isInstanceAdmin } from "../../app/access/permissions.ts";
import type { Services } from "../../app/services.ts";
import { invalid, Problem } from "../../domain/errors.ts";
import { PROVIDER_NAMES, PROVIDERS, type Provider } from "../../domain/providers.ts";
import { CREDENTIAL } from "../../domain/upstream/address.ts";
import { misplacedKey } from "../../domain/upstream/key-issuer.ts";
import type { CredentialRefusal } from "../../domain/upstream/provider-failure.ts";
import { pageOfEmails } from "../../infra/db/lists/emails.ts";
import { listKeys, providersWithKey, removeKey, storeKey } from "../../infra/db/stored-keys.ts";
import { secretPlaces } from "../../infra/secrets/secrets.ts";
import { type KeyRef, keyCheckWorkflow } from "../../workflows/contracts.ts";
import { authorizeInstance, type Caller } from "../access.ts";
import { numberedPage, parse, requiredText, type WithBody, type WithQuery } from "../input.ts";
import { showPage } from "../views/common.ts";

const KEY_TERMS =
  "Once you turn reviews on for a repository, every review and fix there uses your model key, and you pay for it.";

const KEY_CHECK_WAIT_MS = 5000;

const providerInput = z.object({ provider: z.enum(PROVIDERS) });

export const modelKeyInput = z.object({
  key: requiredText(4096).regex(CREDENTIAL, "holds a space or a character that no key has"),
  workspace_id: requiredText(200)
    .regex(CREDENTIAL, "holds a space or a character that no ID has")
    .nullish()
    .describe("For an Anthropic key that serves several workspaces."),
  replace: z.boolean().default(true).describe("With false, a key that is stored for the provider is kept: 409."),
  accept_terms: z.boolean().optional().describe(KEY_TERMS),
});

export async function getAccount(services: Services, { user }: Caller) {
  const { id, login, kind, name, email } = user;
  const model_keys = await providersWithKey(services.db, user.id);
  return { id, login, kind, name, email, is_admin: isInstanceAdmin(services, user), model_keys };
}

export async function saveModelKey(services: Services, caller: Caller, input: { provider: string } & WithBody) {
  authorizeInstance(services, caller, "manageKeys");
  const { provider } = parse(providerInput, input);
  const { key, workspace_id: workspaceId = null, replace, accept_terms } = parse(modelKeyInput, input.body);
  if (!accept_terms) throw invalid("accept_terms", `${KEY_TERMS} Send \`accept_terms: true\` to agree.`);
  if (workspaceId && provider !== "anthropic")
    throw invalid("workspace_id", "`workspace_id` goes only with an Anthropic key. Leave it out.");
  const misplaced = misplacedKey(provider, { url: services.config.upstreams[provider], key });
  if (misplaced) throw invalid("key", misplaced);
  const userId = caller.user.id;
  if (!replace && (await providersWithKey(services.db, userId)).includes(provider)) {
    const message = `You have a key for ${PROVIDER_NAMES[provider]} already, and it was kept. Confirm that this one is to replace it.`;
    throw new Problem(409, "key_exists", message, { field: "replace" });
  }
  const sealedKey = services.secrets.seal(key, secretPlaces.modelKey(userId, provider));
  await storeKey(services.db, { userId, provider, sealedKey, workspaceId, refusal: null });
  return { provider, warning: keyWarning(provider, await checkOnWorker(services, { userId, provider })) };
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

export async function listModelKeys(services: Services, { user }: Caller) {
  return (await listKeys(services.db, user.id)).map((key) => {
    const { provider, workspaceId, refusal } = key;
    return { provider, workspaceId, warning: misplacedStoredKey(services, key) ?? keyWarning(provider, refusal) };
  });
}

function keyWarning(provider: Provider, refusal: CredentialRefusal | null): string | undefined {
  if (!refusal) return undefined;
  const fix =
    refusal === "key"
      ? "Check the key and its provider, and save it again."
      : "Save it again with the ID of a workspace that it may use (`workspace_id`).";
  return `${PROVIDER_NAMES[provider]} refused this key when it was saved, so reviews that use it will fail. ${fix}`;
}

export async function deleteModelKey(services: Services, caller: Caller, input: { provider: string }) {
  authorizeInstance(services, caller, "manageKeys");
  await removeKey(services.db, caller.user.id, parse(providerInput, input).provider);
}

export async function listEmails({ db }: Services, { user }: Caller, { query }: WithQuery) {
  return showPage(await pageOfEmails(db, user.id, parse(numberedPage, query)), (email) => ({
    kind: email.kind,
    subject: email.subject,
    body: email.body,
    created_at: email.createdAt.toISOString(),
    sent_at: email.sentAt?.toISOString() ?? null,
  }));
}
