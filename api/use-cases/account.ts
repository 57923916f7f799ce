import { z } from "zod";
import { invalid } from "../../domain/problem.ts";
import { PROVIDERS } from "../../domain/providers.ts";
import { emailsTo } from "../../infra/db/lists/emails.ts";
import { providersWithKey, removeKey, storeKey } from "../../infra/db/stored-keys.ts";
import { isInstanceAdmin } from "../../infra/db/users.ts";
import { secretPlaces } from "../../infra/secrets.ts";
import type { Services } from "../../infra/services.ts";
import { type Caller, checkInstance } from "../access.ts";
import { numberedPage, parse, requiredText, type WithBody, type WithQuery } from "../input.ts";
import { showPage } from "../views/common.ts";

const KEY_TERMS =
  "Once you turn reviews on for a repository, every review and fix there uses your model key, and you pay for it.";

const providerInput = z.object({ provider: z.enum(PROVIDERS) });

export const modelKeyInput = z.object({
  key: requiredText(4096).regex(/^[!-~]+$/, "holds a space or a character that no key has"),
  accept_terms: z.boolean().optional().describe(KEY_TERMS),
});

export async function getAccount(services: Services, { user }: Caller) {
  const { id, login, kind, name, email } = user;
  const model_keys = await providersWithKey(services.db, user.id);
  return { id, login, kind, name, email, is_admin: isInstanceAdmin(services, user), model_keys };
}

export async function saveModelKey(services: Services, caller: Caller, input: { provider: string } & WithBody) {
  checkInstance(services, caller, "manageKeys");
  const { provider } = parse(providerInput, input);
  const { key, accept_terms } = parse(modelKeyInput, input.body);
  if (!accept_terms) throw invalid("accept_terms", `${KEY_TERMS} Send \`accept_terms: true\` to agree.`);
  const { id } = caller.user;
  await storeKey(services.db, id, provider, services.secrets.seal(key, secretPlaces.modelKey(id, provider)));
  return { provider };
}

export async function deleteModelKey(services: Services, caller: Caller, input: { provider: string }) {
  checkInstance(services, caller, "manageKeys");
  await removeKey(services.db, caller.user.id, parse(providerInput, input).provider);
}

export async function listEmails({ db }: Services, { user }: Caller, { query }: WithQuery) {
  return showPage(await emailsTo(db, user.id, parse(numberedPage, query)), (email) => ({
    kind: email.kind,
    subject: email.subject,
    body: email.body,
    created_at: email.createdAt.toISOString(),
    sent_at: email.sentAt?.toISOString() ?? null,
  }));
}
