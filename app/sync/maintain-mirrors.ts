import { setTimeout as sleep } from "node:timers/promises";
import { daysAgo } from "../../infra/config/config.ts";
import { commitsInUse } from "../../infra/db/commits-in-use.ts";
import { listRemovedIds } from "../../infra/db/removal.ts";
import { repositories } from "../../infra/db/schema/repositories.ts";
import { LayerStore } from "../../infra/environments/layer-store.ts";
import { MirrorError } from "../../infra/git/mirror-health.ts";
import { keepOnly, tidyMirrors } from "../../infra/git/tidy-mirrors.ts";
import { forgeOf } from "../pulls/forge-of.ts";
import { recordProblem } from "../pulls/remote-errors.ts";
import { saveClosedChanges } from "../pulls/saved-changes.ts";
import { deleteFiles } from "../removal/finish.ts";
import type { Services } from "../services.ts";

const ROUNDS_AN_HOUR = 12;

/** Repairs this machine's mirrors, and deletes the commits and the mirrors that nothing uses. */
export async function maintainMirrors(services: Services): Promise<void> {
  const { db, config } = services;
  await deleteFiles(services, await listRemovedIds(db));
  const known = new Map((await db.select().from(repositories)).map((repository) => [repository.id, repository]));
  await tidyMirrors(config.home, daysAgo(config.retention.mirrorDays), async (mirror, id) => {
    const repository = known.get(id);
    // The database may be the wrong one, so such a mirror goes only once it has long been idle.
    if (!repository) return;
    mirror.setRemote(async () => (await forgeOf(services, repository)).remote("read"));
    try {
      await mirror.retryHealing();
      await saveClosedChanges(db, mirror, id);
      await keepOnly(mirror, await commitsInUse(db, id));
    } catch (error) {
      if (error instanceof MirrorError) await recordProblem(services, repository, error.message);
      throw error;
    }
  });
}

/** Maintains them and the stored environments now and every few minutes, until the function that it returns is called. */
export function startMirrorMaintenance(services: Services): () => void {
  const stop = new AbortController();
  const { signal } = stop;
  const { home, environmentBytes, retention } = services.config;
  void (async () => {
    while (!signal.aborted) {
      await maintainMirrors(services).catch((err) => services.log.warn({ err }, "The mirrors could not be tidied"));
      await new LayerStore(home, environmentBytes)
        .trim(daysAgo(retention.mirrorDays))
        .catch((err) => services.log.warn({ err }, "The environments could not be tidied"));
      await sleep(services.config.durations.hourMs / ROUNDS_AN_HOUR, undefined, { signal }).catch(() => {});
    }
  })();
  return () => stop.abort();
}
