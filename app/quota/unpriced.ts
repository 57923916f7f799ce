import { and, eq, isNull } from "drizzle-orm";
import { agentChoice } from "../../domain/agent-choice.ts";
import { isUnpriced, picksItsModel } from "../../domain/default-caps.ts";
import { fullName } from "../../domain/links.ts";
import type { Db } from "../../infra/db/database.ts";
import { repositories } from "../../infra/db/schema/repositories.ts";
import { listKeysByOwner, providersOf } from "../../infra/db/stored-keys.ts";

/** Names the repositories whose reviews a cap over all of them stops, or may stop. Null if there are none. */
export async function unpricedWarning(db: Db): Promise<string | null> {
  const turnedOn = await db
    .select()
    .from(repositories)
    .where(and(eq(repositories.enabled, true), isNull(repositories.removedAt)))
    .orderBy(repositories.slug);
  const keys = await listKeysByOwner(db);
  const stopped: string[] = [];
  const unsure: string[] = [];
  for (const repository of turnedOn) {
    const { settings, payerId } = repository;
    if (settings && picksItsModel(settings)) unsure.push(fullName(repository));
    if (!settings?.model || (!payerId && !repository.instancePays)) continue;
    const withKeys = providersOf(keys.get(payerId));
    const { provider } = agentChoice(settings.runtime, settings.provider, settings.model, withKeys);
    if (isUnpriced(settings, provider ? [provider] : withKeys))
      stopped.push(`${fullName(repository)} (${settings.model})`);
  }
  if (stopped.length + unsure.length === 0) return null;
  return [
    "The cap over all repositories refuses a model with no price.",
    ...(stopped.length > 0 ? [`It stops the reviews of ${stopped.join(", ")}.`] : []),
    ...(unsure.length > 0
      ? [`It may stop those of ${unsure.join(", ")}, where a custom command picks the model.`]
      : []),
    "Give the price in the repository's `prices`, or remove the cap.",
  ].join(" ");
}
