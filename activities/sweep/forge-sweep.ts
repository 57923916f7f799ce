import { withSlowWarning } from "../../app/pulls/remote-errors.ts";
import type { Services } from "../../app/services.ts";
import { catchUp } from "../../app/sync/catch-up.ts";
import { recoverDeliveries } from "../../app/sync/deliveries.ts";
import { syncInstallations } from "../../app/sync/installations.ts";
import {
  listDueConnections,
  listDueRepositories,
  setConnectionDue,
  setRepositoryDue,
} from "../../infra/db/catch-up-schedule.ts";
import { fromNow } from "../../infra/db/database.ts";
import type { ConnectionRow } from "../../infra/db/schema/connections.ts";
import type { Repository } from "../../infra/db/schema/repositories.ts";
import { ForgeError, isForgeError } from "../../infra/forges/errors.ts";
import { isRemoteOutage } from "../../infra/git/remote.ts";
import { SweepLanes } from "./lanes.ts";

/** For each connection. At three requests each and a sweep a minute, this is 1,800 of GitHub's 5,000 an hour. */
const REPOSITORIES_PER_SWEEP = 10;
/** A forge that was down has lost webhooks, so it is read again soon. */
const AFTER_OUTAGE_MS = 60_000;

const isRateLimit = (error: unknown): error is ForgeError => isForgeError(error, "rate-limited");
const isOutage = (error: unknown) => (error instanceof ForgeError && error.isRetryable) || isRemoteOutage(error);

/** Reads the hosted repositories that are due, a few of each connection in a sweep, to make up for lost webhooks. */
export function createForgeSweep(services: Services) {
  const { db, log, config } = services;
  const lanes = new SweepLanes();
  const logFailure = (err: unknown) => log.warn({ err }, "The sweep of a forge failed");

  /** A connection that meets a rate limit is left alone until it lifts. */
  async function catchUpOn(connection: ConnectionRow): Promise<void> {
    const { catchUpMs } = config.durations;
    let isRateLimited = false;
    async function attempt(work: () => Promise<void>): Promise<void> {
      try {
        if (!isRateLimited) await work();
      } catch (err) {
        if (!isRateLimit(err)) return log.warn({ err, connection: connection.id }, "A forge could not be read");
        isRateLimited = true;
        await setConnectionDue(db, connection.id, fromNow(err.retryAfterMs ?? catchUpMs));
      }
    }
    const isDue = (last: Date | null) =>
      connection.forge === "github" && (!last || last.getTime() + catchUpMs < Date.now());
    if (isDue(connection.listedAt)) await attempt(() => syncInstallations(services, connection));
    if (isDue(connection.recoveredAt)) await attempt(() => recoverDeliveries(services, connection));
    const due = await listDueRepositories(db, connection.id, REPOSITORIES_PER_SWEEP);
    await lanes.run(due, 1, (repository) => attempt(() => catchUpOnRepository(repository)).catch(logFailure));
  }

  /** It goes to the back of the queue first, so that one which hangs does not keep its place in each sweep. */
  async function catchUpOnRepository(repository: Repository): Promise<void> {
    await setRepositoryDue(db, repository.id, fromNow(config.durations.catchUpMs));
    await withSlowWarning(services, repository, catchUp(services, repository)).catch(async (error) => {
      if (isRateLimit(error)) await setRepositoryDue(db, repository.id, repository.catchUpDueAt);
      else if (isOutage(error))
        await setRepositoryDue(db, repository.id, fromNow(Math.min(AFTER_OUTAGE_MS, config.durations.catchUpMs)));
      throw error;
    });
  }

  async function catchUpOnForges(): Promise<void> {
    const catchUpIfDue = async (id: string) => {
      // Read again, since its turn may come after an earlier one has met a rate limit.
      const [connection] = await listDueConnections(db, id);
      if (connection) await catchUpOn(connection);
    };
    await lanes.run(await listDueConnections(db), Infinity, ({ id }) => catchUpIfDue(id).catch(logFailure));
  }

  return { catchUpOnForges };
}
