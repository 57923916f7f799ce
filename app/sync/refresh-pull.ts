import { allows } from "../../domain/access.ts";
import { storable } from "../../domain/markdown/characters.ts";
import type { Db } from "../../infra/db/database.ts";
import { databaseTime } from "../../infra/db/database.ts";
import { findPullByNumber, updatePull } from "../../infra/db/pulls.ts";
import { type Pull, pulls } from "../../infra/db/schema/pulls.ts";
import type { ForgePull } from "../../infra/forges/types.ts";
import { type ForgeContext, isOurAccount } from "../connections.ts";
import { applyChange } from "../pulls/apply-change.ts";
import { addPull, changePull } from "../pulls/change-pull.ts";
import { baseHasNewRules, fetchMergeBase } from "../pulls/merge-base.ts";
import type { Services } from "../services.ts";

/** A pull request as the forge gave it, and when it was asked. */
export interface ObservedPull {
  seen: ForgePull;
  observedAt: Date;
}

export async function readPull({ db }: Services, { forge }: ForgeContext, number: number): Promise<ObservedPull> {
  const observedAt = await databaseTime(db);
  return { observedAt, seen: await forge.getPull(number) };
}

function factsOf({ seen, observedAt }: ObservedPull) {
  const { state, merged, draft, headSha, baseRef, baseSha } = seen;
  return {
    title: storable(seen.title),
    body: storable(seen.body),
    state,
    merged,
    draft,
    labels: seen.labels.map(storable),
    headSha,
    baseRef,
    baseSha,
    observedAt,
  };
}

/** Stores a pull request without starting anything. Undefined if it is already stored. */
export async function insertPull(
  db: Db,
  { repository, connection }: ForgeContext,
  observed: ObservedPull,
  values: Partial<Pull> = {},
): Promise<Pull | undefined> {
  const { number, author, headRef, isFork } = observed.seen;
  const isOurs = isOurAccount(connection, author.login);
  const [pull] = await db
    .insert(pulls)
    .values({
      ...factsOf(observed),
      repositoryId: repository.id,
      number,
      headRef,
      isFork,
      author: author.login,
      authorIsAgent: author.isBot || isOurs,
      isOwn: isOurs && !isFork && headRef.startsWith("assay/fix-"),
      ...values,
    })
    .onConflictDoNothing()
    .returning();
  return pull;
}

/**
 * Records a pull request's present state, unless a later reading is already stored.
 * What `storeAlso` writes is committed with it, so the workflow sees both at once.
 */
export async function refreshPull(
  services: Services,
  context: ForgeContext,
  observed: ObservedPull,
  storeAlso?: (tx: Db) => Promise<unknown>,
): Promise<void> {
  const { db } = services;
  const { repository, forge } = context;
  const { seen, observedAt } = observed;
  const known = await findPullByNumber(db, repository.id, seen.number);
  const isOpen = seen.state === "open";
  const source = { id: repository.id, remote: () => forge.remote("read") };
  // An App may be installed on many repositories that are never reviewed, and those are not fetched.
  const isFetched = isOpen && (repository.enabled || Boolean(known?.mergeBase));
  const isPushed = known?.headSha !== seen.headSha;
  let mergeBase = isFetched ? await fetchMergeBase(services, source, seen, known) : undefined;
  if (!isOpen && isPushed && known?.mergeBase) {
    // The old merge base may not be in the last head's history, and the present base may hold that head.
    const tips = { headSha: seen.headSha, baseSha: known.baseSha };
    // A head that cannot be fetched must not keep the pull request open.
    mergeBase = await fetchMergeBase(services, source, tips).catch(() => undefined);
  }
  // A base that moves changes every open pull request. With no push, the forge is asked only if a run needs the answer.
  const authorWrites = isOpen && (isPushed ? allows(await forge.permissionOf(seen.author.login), "write") : null);

  if (!known) {
    const added = await addPull(services, async (tx) => {
      const pull = await insertPull(tx, context, observed, { mergeBase, authorWrites });
      if (pull) await storeAlso?.(tx);
      return pull;
    });
    return added ? undefined : refreshPull(services, context, observed, storeAlso);
  }
  const hasNewRules = await baseHasNewRules(services, known, { ...seen, mergeBase });
  await changePull(services, known.id, async (tx, current) => {
    if (current.observedAt <= observedAt) {
      const by = current.merged ? undefined : seen.mergedBy;
      await applyChange(tx, current, { ...factsOf(observed), mergeBase, hasNewRules, by });
      await updatePull(tx, current.id, { authorWrites, headRef: seen.headRef });
    }
    await storeAlso?.(tx);
  });
}
