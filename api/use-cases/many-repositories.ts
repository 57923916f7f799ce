import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import { z } from "zod";
import { announceLimits } from "../../app/quota/announce.ts";
import type { Services } from "../../app/services.ts";
import { applyChanges } from "../../app/settings/apply-changes.ts";
import { type SettingsChange, storeSettings } from "../../app/settings/store.ts";
import { invalid, Problem } from "../../domain/errors.ts";
import { ownOf } from "../../domain/inheritance/configuration.ts";
import { patchOwnSettings } from "../../domain/inheritance/own-settings.ts";
import { fullName } from "../../domain/links.ts";
import { shorten } from "../../domain/markdown/characters.ts";
import { listAllRepositories, withSettingsLocked } from "../../infra/db/review-settings.ts";
import type { Repository } from "../../infra/db/schema/repositories.ts";
import { authorizeInstance, type Caller } from "../access.ts";
import { problemOf } from "../http/errors.ts";
import { parse, type WithBody } from "../input.ts";
import { checkSettings } from "./check-settings.ts";
import { addOneRepository } from "./repositories.ts";
import { givenIn, manySettingsInput } from "./settings-input.ts";

export const MAX_ADDED = 200;
const ADDED_AT_ONCE = 4;

export const manyRepositoriesInput = z.strictObject({
  repositories: z.array(z.unknown()).min(1).max(MAX_ADDED).describe("Each as the body of POST /repos"),
});

export const addedView = z.object({
  items: z.array(
    z.object({
      full_name: z.string().optional(),
      error: z.object({ code: z.string(), message: z.string() }).optional(),
    }),
  ),
});

export const changedView = z.object({ changed: z.array(z.string()).describe("The repositories that changed") });

/** One that cannot be added stops no other. The results are in the order of the request. */
export async function addRepositories(services: Services, caller: Caller, { body }: WithBody) {
  authorizeInstance(services, caller, "addRepository");
  const { repositories } = parse(manyRepositoriesInput, body);
  const items: z.infer<typeof addedView>["items"] = await pLimit(ADDED_AT_ONCE).map(repositories, async (each) => {
    try {
      return { full_name: fullName(await addOneRepository(services, caller, each)) };
    } catch (error) {
      const problem = problemOf(error);
      if (!problem) throw error;
      return { error: { code: problem.code, message: problem.message } };
    }
  });
  await announceLimits(services);
  return { items };
}

function chooseRepositories(all: Repository[], names: string[] | undefined): Repository[] {
  const present = all.filter(({ removedAt }) => !removedAt);
  if (!names) return present;
  const byName = new Map(present.map((repository) => [fullName(repository).toLowerCase(), repository]));
  const chosen = names.map((name) => {
    const repository = byName.get(name.toLowerCase());
    if (!repository) throw invalid("repositories", `There is no repository ${JSON.stringify(shorten(name, 200))}.`);
    return repository;
  });
  return [...new Set(chosen)];
}

/** Changes the keys that the body names in many repositories, in all or in none. */
export async function changeRepositories(services: Services, caller: Caller, { body }: WithBody) {
  authorizeInstance(services, caller, "configureDefaults");
  const { repositories, accept_terms: acceptsTerms, ...parsed } = parse(manySettingsInput, body);
  const given = givenIn(body, parsed);
  if (Object.keys(given).length === 0) throw invalid("body", "Nothing is to change. Give a setting, or `inherited`.");
  const changes = await withSettingsLocked(services.db, async (tx, parent) => {
    const changes: SettingsChange[] = [];
    for (const stored of chooseRepositories(await listAllRepositories(tx), repositories)) {
      const own = patchOwnSettings(stored, given, parent);
      // Saving it unchanged would only make the caller its payer.
      if (!given.payer && isDeepStrictEqual(own, ownOf(stored))) continue;
      const request = { stored, own, parent, acceptsTerms };
      const next = await checkSettings(services, tx, caller, request).catch((error) => {
        if (!(error instanceof Problem)) throw error;
        const message = `Nothing was changed, because of ${fullName(stored)}. ${error.message}`;
        throw new Problem(error.status, error.code, message, { field: error.details?.field });
      });
      changes.push(await storeSettings(tx, caller.user.login, stored, next));
    }
    return changes.filter(({ changed }) => changed.length > 0);
  });
  await applyChanges(services, changes);
  return { changed: changes.map(({ repository }) => fullName(repository)) };
}
