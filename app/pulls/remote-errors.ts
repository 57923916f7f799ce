import { and, eq, sql } from "drizzle-orm";
import { Problem } from "../../domain/errors.ts";
import { type Repository, repositories } from "../../infra/db/schema/repositories.ts";
import { RemoteError } from "../../infra/git/remote.ts";
import type { Services } from "../services.ts";

const SLOW_MS = 60_000;
const SLOW = "Reading the remote has taken more than a minute, and is still going on. Check its speed.";

/** Sets or clears the error that the repository's page shows. */
export async function recordProblem({ db }: Services, repository: Repository, problem: string | null): Promise<void> {
  const differs = sql`${repositories.problem} is distinct from ${problem}`;
  await db
    .update(repositories)
    .set({ problem })
    .where(and(eq(repositories.id, repository.id), differs));
}

/** Runs calls to a repository's remote, and keeps the repository's `problem` up to date with how they went. */
export async function withRemoteErrors<T>(
  services: Services,
  repository: Repository,
  calls: () => Promise<T>,
): Promise<T> {
  try {
    const result = await calls();
    if (repository.problem !== null) await recordProblem(services, repository, null);
    return result;
  } catch (error) {
    if (!(error instanceof RemoteError)) throw error;
    const message = `${error.message.replace(/\.$/, "")}. Check that the remote is up and that Assay may read it.`;
    await recordProblem(services, repository, message);
    throw Object.assign(new Problem(503, "remote_unavailable", message), { cause: error });
  }
}

/** Shows a warning as the repository's `problem` while `reading` is slow, since a transfer takes long to time out. */
export async function withSlowWarning(
  services: Services,
  repository: Repository,
  reading: Promise<void>,
  slowMs = SLOW_MS,
): Promise<void> {
  let shown: Promise<void> | undefined;
  const timer = setTimeout(() => {
    shown = recordProblem(services, repository, SLOW).catch((err) => services.log.warn({ err }, SLOW));
  }, slowMs).unref();
  try {
    await reading;
  } finally {
    clearTimeout(timer);
    // There may be no next reading to clear it, as when this one closed the last pull request.
    const isShown = and(eq(repositories.id, repository.id), eq(repositories.problem, SLOW));
    await shown?.then(() => services.db.update(repositories).set({ problem: null }).where(isShown));
  }
}
