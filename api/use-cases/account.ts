import { isInstanceAdmin } from "../../app/access/permissions.ts";
import type { Services } from "../../app/services.ts";
import { pageOfEmails } from "../../infra/db/lists/emails.ts";
import { providersWithKey } from "../../infra/db/stored-keys.ts";
import { authorizeInstance, type Caller } from "../access.ts";
import { numberedPage, parse, type WithBody, type WithQuery } from "../input.ts";
import { showPage } from "../views/common.ts";
import { deleteKey, describeKeys, type KeyRequest, saveKey } from "./stored-keys.ts";

export async function getAccount(services: Services, { user }: Caller) {
  const { id, login, kind, name, email } = user;
  const model_keys = await providersWithKey(services.db, user.id);
  return { id, login, kind, name, email, is_admin: isInstanceAdmin(services, user), model_keys };
}

export async function saveModelKey(services: Services, caller: Caller, input: KeyRequest & WithBody) {
  authorizeInstance(services, caller, "manageKeys");
  return saveKey(services, caller, caller.user.id, input);
}

export function listModelKeys(services: Services, { user }: Caller) {
  return describeKeys(services, user.id);
}

export async function deleteModelKey(services: Services, caller: Caller, input: KeyRequest) {
  authorizeInstance(services, caller, "manageKeys");
  await deleteKey(services, caller, caller.user.id, input);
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
