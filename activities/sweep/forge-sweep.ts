import { and, eq, exists, gt, isNull, lt, lte, type SQL, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import { showingSlowness } from "../../app/pulls/remote-errors.ts";
import type { Services } from "../../app/services.ts";
import { catchUp, LONGEST_CATCH_UP_MS } from "../../app/sync/catch-up.ts";
import { recoverDeliveries, startDelivery } from "../../app/sync/deliveries.ts";
import { followInstallations } from "../../app/sync/installations.ts";
import { type ConnectionRow, connections, deliveries } from "../../infra/db/schema/connections.ts";
import { commands } from "../../infra/db/schema/hosted.ts";
import { type Repository, repositories } from "../../infra/db/schema/repositories.ts";
import { ForgeError, isForgeError } from "../../infra/forges/errors.ts";
import { RemoteError } from "../../infra/git/remote.ts";
import { SweepLanes } from "./lanes.ts";

const DELIVERIES_PER_SWEEP = 1000;
/** For each connection. At three requests each and a sweep a minute, this is 1,800 of GitHub's 5,000 an hour. */
const REPOSITORIES_PER_SWEEP = 10;
/** A forge that was down has lost webhooks, so it is read again soon. */
const AFTER_OUTAGE_MS = 60_000;

const isRateLimit = (error: unknown): error is ForgeError => isForgeError(error, "rate-limited");
const isOutage = (error: unknown) =>
  (error instanceof ForgeError && error.isRetryable) || (error instanceof RemoteError && error.isOutage);
const fromNow = (ms: number) => sql`now() + ${ms} * interval '1 millisecond'`;

export function createForgeSweep(services: Services) {
  const { db, log, config } = services;
  const lanes = new SweepLanes();
  const logFailure = (err: unknown) => log.warn({ err }, "The sweep of a forge failed");

  /** One that keeps failing waits as long as it is old, up to an hour. */
  async function restartDeliveries(): Promise<void> {
    await forgetOld(services);
    const due = await db
      .select({ id: deliveries.id })
      .from(deliveries)
      .where(lte(deliveries.dueAt, sql`now()`))
      .orderBy(deliveries.dueAt)
      .limit(DELIVERIES_PER_SWEEP);
    for (const { id } of due) {
      await startDelivery(services, id);
      await db
        .update(deliveries)
        .set({ dueAt: sql`now() + least(now() - ${deliveries.createdAt}, interval '1 hour')` })
        .where(and(eq(deliveries.id, id), lte(deliveries.dueAt, sql`now()`)));
    }
  }

  /** A connection that meets a rate limit is left alone until it lifts. */
  async function catchUpOn(connection: ConnectionRow): Promise<void> {
    const { catchUpMs } = config.durations;
    let isResting = false;
    async function attempt(work: () => Promise<void>): Promise<void> {
      try {
        if (!isResting) await work();
      } catch (err) {
        if (!isRateLimit(err)) return log.warn({ err, connection: connection.id }, "A forge could not be read");
        isResting = true;
        const catchUpDueAt = fromNow(err.retryAfterMs ?? catchUpMs);
        await db.update(connections).set({ catchUpDueAt }).where(eq(connections.id, connection.id));
      }
    }
    const isDue = (last: Date | null) =>
      connection.forge === "github" && (!last || last.getTime() + catchUpMs < Date.now());
    if (isDue(connection.listedAt)) await attempt(() => followInstallations(services, connection));
    if (isDue(connection.recoveredAt)) await attempt(() => recoverDeliveries(services, connection));
    const isActive = and(eq(repositories.enabled, true), isNull(repositories.removedAt));
    const due = await db
      .select()
      .from(repositories)
      .where(and(eq(repositories.connectionId, connection.id), isActive, lte(repositories.catchUpDueAt, sql`now()`)))
      .orderBy(repositories.catchUpDueAt)
      .limit(REPOSITORIES_PER_SWEEP);
    await lanes.run(due, 1, (repository) => attempt(() => catchUpOnRepository(repository)).catch(logFailure));
  }

  /** It goes to the back of the queue first, so that one which hangs does not keep its place in each sweep. */
  async function catchUpOnRepository(repository: Repository): Promise<void> {
    const setDue = (catchUpDueAt: Date | SQL) =>
      db.update(repositories).set({ catchUpDueAt }).where(eq(repositories.id, repository.id));
    await setDue(fromNow(config.durations.catchUpMs));
    await showingSlowness(services, repository, catchUp(services, repository)).catch(async (error) => {
      if (isRateLimit(error)) await setDue(repository.catchUpDueAt);
      else if (isOutage(error)) await setDue(fromNow(Math.min(AFTER_OUTAGE_MS, config.durations.catchUpMs)));
      throw error;
    });
  }

  async function catchUpOnForges(): Promise<void> {
    const isDue = lte(connections.catchUpDueAt, sql`now()`);
    // Read again, since its turn may come after an earlier one has met a rate limit.
    const catchUpIfDue = async (id: string) => {
      const [connection] = await db
        .select()
        .from(connections)
        .where(and(eq(connections.id, id), isDue));
      if (connection) await catchUpOn(connection);
    };
    const due = await db.select({ id: connections.id }).from(connections).where(isDue);
    await lanes.run(due, due.length, ({ id }) => catchUpIfDue(id).catch(logFailure));
  }

  return { restartDeliveries, catchUpOnForges };
}

/** Each connection keeps its last delivery, to show when that came. */
async function forgetOld({ db }: Services): Promise<void> {
  const longAgo = fromNow(-2 * LONGEST_CATCH_UP_MS);
  const later = alias(deliveries, "later");
  const newer = db
    .select()
    .from(later)
    .where(and(eq(later.connectionId, deliveries.connectionId), gt(later.createdAt, deliveries.createdAt)));
  await db.delete(deliveries).where(and(lt(deliveries.createdAt, longAgo), exists(newer)));
  await db.delete(commands).where(and(isNull(commands.command), lt(commands.writtenAt, longAgo)));
}
