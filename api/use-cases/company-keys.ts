import type { Services } from "../../app/services.ts";
import { authorizeInstance, type Caller } from "../access.ts";
import type { WithBody } from "../input.ts";
import { deleteKey, describeKeys, type KeyRequest, saveKey } from "./stored-keys.ts";

export async function saveCompanyKey(services: Services, caller: Caller, input: KeyRequest & WithBody) {
  authorizeInstance(services, caller, "manageCompanyKeys");
  return saveKey(services, caller, null, input);
}

export async function listCompanyKeys(services: Services, caller: Caller) {
  authorizeInstance(services, caller, "readDefaults");
  return { items: await describeKeys(services, null), next: null };
}

export async function deleteCompanyKey(services: Services, caller: Caller, input: KeyRequest) {
  authorizeInstance(services, caller, "manageCompanyKeys");
  await deleteKey(services, caller, null, input);
}
