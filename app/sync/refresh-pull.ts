import { allows } from "../../domain/access.ts";
import { storable } from "../../domain/markdown/characters.ts";
import { databaseTime } from "../../infra/db/clock.ts";
import { findPullByNumber, updatePull, withPullLocked } from "../../infra/db/pulls.ts";
import { type Pull, pulls } from "../../infra/db/schema/pulls.ts";
import type { ForgePull } from "../../infra/forges/hosted.ts";
import { type ForgeContext, isOurAccount } from "../connections.ts";
import { applyChange } from "../pulls/apply-change.ts";
import { mergeBaseOf } from "../pulls/merge-base.ts";
import { bringsNewRules } from "../pulls/new-rules.ts";
import { notifyPull } from "../pulls/notify.ts";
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
  const { state, draft, headSha, baseRef, baseSha } = seen;
  return {
    title: storable(seen.title),
    body: storable(seen.body),
    state,
    draft,
    headSha,
    baseRef,
    baseSha,
    observedAt,
  };
}

/** Stores a pull request without starting anything. Undefined if it is already stored. */
export async function insertPull(
  { db }: Services,
  { repository, connection }: ForgeContext,
  sighting: ObservedPull,
  values: Partial<Pull> = {},
): Promise<Pull | undefined> {
  const { number, author, headRef, isFork } = sighting.seen;
  const isOurs = isOurAccount(connection, author.login);
  const [pull] = await db
    .insert(pulls)
    .values({
      ...factsOf(sighting),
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

/** Records a pull request's present state, unless a later reading is already stored. Its workflow is yet to be told. */
export async function recordPull(services: Services, hosting: ForgeContext, sighting: ObservedPull): Promise<Pull> {
  const { db } = services;
  const { repository, forge } = hosting;
  const { seen, observedAt } = sighting;
  const known = await findPullByNumber(db, repository.id, seen.number);
  const isOpen = seen.state === "open";
  const source = { id: repository.id, remote: () => forge.remote("read") };
  // An App may be installed on many repositories that are never reviewed, and those are not fetched.
  const isFetched = isOpen && (repository.enabled || Boolean(known?.mergeBase));
  const isPushed = known?.headSha !== seen.headSha;
  let mergeBase = isFetched ? await mergeBaseOf(services, source, seen, known) : undefined;
  if (!isOpen && isPushed && known?.mergeBase) {
    // The old merge base may not be in the last head's history, and the present base may hold that head.
    const tips = { headSha: seen.headSha, baseSha: known.baseSha };
    // A head that cannot be fetched must not keep the pull request open.
    mergeBase = await mergeBaseOf(services, source, tips).catch(() => undefined);
  }
  // A base that moves changes every open pull request. With no push, the forge is asked only if a run needs the answer.
  const authorWrites = isOpen && (isPushed ? allows(await forge.permissionOf(seen.author.login), "write") : null);

  if (!known) {
    const inserted = await insertPull(services, hosting, sighting, { mergeBase, authorWrites, unseen: true });
    return inserted ?? recordPull(services, hosting, sighting);
  }
  const { id } = known;
  const hasNewRules = await bringsNewRules(services, known, { ...seen, mergeBase });
  return withPullLocked(db, id, async (tx, current) => {
    if (current.observedAt <= observedAt) {
      await applyChange(tx, current, { ...factsOf(sighting), mergeBase, hasNewRules });
      await updatePull(tx, id, { authorWrites, headRef: seen.headRef });
    }
    return updatePull(tx, id, { unseen: true });
  });
}

export async function refreshPull(services: Services, hosting: ForgeContext, sighting: ObservedPull): Promise<void> {
  await notifyPull(services, { repository: hosting.repository, pull: await recordPull(services, hosting, sighting) });
}
