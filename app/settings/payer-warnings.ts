import { COMPANY } from "../../domain/payer.ts";
import { listPayersOf } from "../../infra/db/payers.ts";
import type { InstanceSettings } from "../../infra/db/review-settings.ts";
import type { Repository } from "../../infra/db/schema/repositories.ts";
import { listKeys, listKeysByOwner } from "../../infra/db/stored-keys.ts";
import { findUserById } from "../../infra/db/users.ts";
import { ifForgeFails } from "../../infra/forges/errors.ts";
import { keyWarning } from "../access/model-keys.ts";
import { isInstanceAdmin, loadPermissions } from "../access/permissions.ts";
import { unpricedWarning } from "../quota/unpriced.ts";
import { checkKeys, checkPayer, lostAccess, type PayerCheck } from "../runs/payer.ts";
import type { Services } from "../services.ts";

function warningOf(check: PayerCheck, runtime: string): string | undefined {
  if ("denied" in check) return check.denied.message;
  const warning = runtime !== "static" && check.keys[0] && keyWarning(check.keys[0]);
  return warning ? `Reviews use ${check.user.login}'s model key. ${warning}` : undefined;
}

/** A forge that cannot be asked says nothing about the payer. */
const unlessForgeFails = ifForgeFails(undefined);

/** Why a repository's reviews cannot run although they are on. */
export async function payerWarning(services: Services, repository: Repository): Promise<string | undefined> {
  const { enabled, settings } = repository;
  if (!enabled || !settings) return undefined;
  const check = await checkPayer(services, repository, settings).catch(unlessForgeFails);
  return check && warningOf(check, settings.runtime);
}

/** `payerWarning` by repository id, for a list. */
export async function payerWarnings(services: Services, list: Repository[]): Promise<Map<string, string | undefined>> {
  const keys = await listKeysByOwner(services.db);
  const ids = list.map(({ id }) => id);
  const payers = await listPayersOf(services.db, ids);
  const permissionOf = await loadPermissions(
    services,
    ids,
    payers.map(({ user }) => user),
  );
  const warnings = new Map<string, string | undefined>();
  for (const { id, enabled, settings, payerId, instancePays } of list) {
    if (!enabled || !settings) continue;
    const user = payers.find(({ repositoryId }) => repositoryId === id)?.user;
    const held = user && (await permissionOf(id, user).catch(unlessForgeFails));
    if (user && held === undefined) continue;
    const check =
      instancePays || held === "admin"
        ? checkKeys(services, user?.login ?? COMPANY, keys.get(payerId) ?? [], settings)
        : lostAccess(user);
    warnings.set(id, warningOf(check, settings.runtime));
  }
  return warnings;
}

/** Why the repositories that inherit the instance's payer get no reviews. */
async function instancePayerWarning(services: Services, instance: InstanceSettings) {
  const { enabled, settings, payerId } = instance;
  if (!enabled || !settings) return undefined;
  const user = payerId ? await findUserById(services.db, payerId) : undefined;
  const check =
    user && !isInstanceAdmin(services, user)
      ? lostAccess(user)
      : checkKeys(services, user?.login ?? COMPANY, await listKeys(services.db, payerId), settings);
  return warningOf(check, settings.runtime);
}

/** What stops reviews that the instance's settings govern: its payer, or its cap. */
export async function instanceWarning(services: Services, instance: InstanceSettings): Promise<string | undefined> {
  const warnings = [
    await instancePayerWarning(services, instance),
    instance.usdPerDay !== null && (await unpricedWarning(services.db)),
  ];
  return warnings.filter(Boolean).join(" ") || undefined;
}
