import { eq } from "drizzle-orm";
import type { Db } from "../../infra/db/database.ts";
import { getPullTarget, updatePull, withPullLocked } from "../../infra/db/pulls.ts";
import { type Pull, pulls } from "../../infra/db/schema/pulls.ts";
import { repositories } from "../../infra/db/schema/repositories.ts";
import type { Services } from "../services.ts";
import { notifyPull } from "./notify.ts";

/**
 * Without `temporal` no signal is sent. That is for `assay review`, which has no pull request workflow, and for changes
 * that the workflow finds by itself or that can wait for the sweep.
 */
export type ChangeScope = Services | { db: Db };

/**
 * Makes a change that the pull request's workflow must act on. It runs `change` under the row's lock, sets
 * `needsReconcile` in the same transaction, and signals the workflow after the commit. If the signal is lost, the sweep
 * finds the flag and sends another. A `change` that returns `false` is committed with neither flag nor signal.
 */
export async function changePull<T = void>(
  scope: ChangeScope,
  pullId: string,
  change?: (tx: Db, pull: Pull) => Promise<T>,
): Promise<T> {
  const { result, target } = await withPullLocked(scope.db, pullId, async (tx, pull) => {
    const result = (await change?.(tx, pull)) as T;
    if (result === false) return { result };
    await updatePull(tx, pullId, { needsReconcile: true });
    return { result, target: "temporal" in scope && (await getPullTarget(tx, pullId)) };
  });
  if (target && "temporal" in scope) await notifyPull(scope, target);
  return result;
}

/** `changePull` for a new pull request: the row that `insert` returns, if any, is committed together with its flag. */
export async function addPull<T extends Pull | undefined>(
  services: Services,
  insert: (tx: Db) => Promise<T>,
): Promise<T> {
  const pull = await services.db.transaction(async (tx) => {
    const inserted = await insert(tx);
    if (inserted) await changePull({ db: tx }, inserted.id);
    return inserted;
  });
  if (pull) await notifyPull(services, await getPullTarget(services.db, pull.id));
  return pull;
}

/** For the sweep: a process may have died, or Temporal been down, between a change and its signal. */
export async function resendPullSignals(services: Services): Promise<void> {
  const flagged = await services.db
    .select({ repository: repositories, pull: pulls })
    .from(pulls)
    .innerJoin(repositories, eq(repositories.id, pulls.repositoryId))
    .where(eq(pulls.needsReconcile, true));
  for (const target of flagged) await notifyPull(services, target);
}
