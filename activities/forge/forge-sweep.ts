import { and, eq, exists, gt, isNull, lt, lte, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import { type ConnectionRow, connections, deliveries } from "../../infra/db/schema/connections.ts";
import { commands } from "../../infra/db/schema/hosted.ts";
import { repositories } from "../../infra/db/schema/repositories.ts";
import { ForgeError } from "../../infra/forges/hosted.ts";
import { catchUp, LONGEST_CATCH_UP_MS } from "../../infra/hosted/catch-up.ts";
import { recoverDeliveries, startDelivery } from "../../infra/hosted/deliveries.ts";
import { followInstallations } from "../../infra/hosted/installations.ts";
import type { Services } from "../../infra/services.ts";

const DELIVERIES_PER_SWEEP = 1000;
/** For each connection. At three requests each and a sweep a minute, this is 1,800 of GitHub's 5,000 an hour. */
const REPOSITORIES_PER_SWEEP = 10;

const fromNow = (ms: number) => sql`now() + ${ms} * interval '1 millisecond'`;

export function createForgeSweep(services: Services) {
  const { db, log, config } = services;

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

  async function catchUpOn(connection: ConnectionRow): Promise<void> {
    const { catchUpMs } = config.durations;
    const attempt = (work: Promise<void>) =>
      work.catch((err) => {
        if (err instanceof ForgeError && err.kind === "rate-limited") throw err;
        log.warn({ err, connection: connection.id }, "A forge could not be read");
      });
    const isDue = (last: Date | null) =>
      connection.forge === "github" && (!last || last.getTime() + catchUpMs < Date.now());
    if (isDue(connection.listedAt)) await attempt(followInstallations(services, connection));
    if (isDue(connection.recoveredAt)) await attempt(recoverDeliveries(services, connection));
    const isActive = and(eq(repositories.enabled, true), isNull(repositories.removedAt));
    const due = await db
      .select()
      .from(repositories)
      .where(and(eq(repositories.connectionId, connection.id), isActive, lte(repositories.catchUpDueAt, sql`now()`)))
      .orderBy(repositories.catchUpDueAt)
      .limit(REPOSITORIES_PER_SWEEP);
    for (const repository of due) {
      await attempt(catchUp(services, repository));
      await db
        .update(repositories)
        .set({ catchUpDueAt: fromNow(catchUpMs) })
        .where(eq(repositories.id, repository.id));
    }
  }

  /** A connection that meets a rate limit is left alone until it lifts. */
  async function catchUpOnForges(): Promise<void> {
    const due = await db.select().from(connections).where(lte(connections.catchUpDueAt, sql`now()`));
    const resting = (connection: ConnectionRow) =>
      catchUpOn(connection).catch(async (error) => {
        if (!(error instanceof ForgeError)) throw error;
        const catchUpDueAt = fromNow(error.retryAfterMs ?? config.durations.catchUpMs);
        await db.update(connections).set({ catchUpDueAt }).where(eq(connections.id, connection.id));
      });
    await Promise.all(due.map(resting));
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
