import { and, eq, isNotNull, notExists } from "drizzle-orm";
import { pulls } from "../../infra/db/schema/pulls.ts";
import { type Repository, repositories } from "../../infra/db/schema/repositories.ts";
import { ForgeError, isForgeError } from "../../infra/forges/errors.ts";
import { RemoteError } from "../../infra/git/remote.ts";
import { recordProblem } from "../pulls/remote-errors.ts";
import type { Services } from "../services.ts";

/** The thing is gone, or the forge will never take the request. */
export function isPermanent(error: unknown): boolean {
  return isForgeError(error, "not-found", "rejected");
}

/** For `catch`, where a write that can never succeed should not hold up those behind it. */
export function ignoreIfPermanent(error: unknown): void {
  if (!isPermanent(error)) throw error;
}

/** Runs calls to a hosted forge, and shows their failure as the repository's `problem`. */
export function withForgeErrors<T>(services: Services, repository: Repository, calls: () => Promise<T>): Promise<T> {
  return calls().catch(async (error) => {
    const isShown = error instanceof RemoteError || (error instanceof ForgeError && error.kind !== "rate-limited");
    if (isShown) await recordProblem(services, repository, error.message);
    throw error;
  });
}

/** Clears the repository's `problem` once the forge has answered, unless a write that it refused is still unpublished. */
export async function clearProblem({ db }: Services, repository: Repository): Promise<void> {
  const unpublished = db
    .select()
    .from(pulls)
    .where(and(eq(pulls.repositoryId, repository.id), eq(pulls.unpublished, true)));
  await db
    .update(repositories)
    .set({ problem: null })
    .where(and(eq(repositories.id, repository.id), isNotNull(repositories.problem), notExists(unpublished)));
}
