import { and, eq, isNull, lt, or, sql } from "drizzle-orm";
import { deleteCollaborator, saveCollaborator } from "../../infra/db/repository-setup.ts";
import { connections, githubAccounts } from "../../infra/db/schema/connections.ts";
import { accessChecks } from "../../infra/db/schema/hosted.ts";
import { repositories } from "../../infra/db/schema/repositories.ts";
import { ForgeError } from "../../infra/forges/errors.ts";
import { asHosted, openConnection } from "../connections.ts";
import type { Services } from "../services.ts";

const ASKS_AT_ONCE = 6;

/** For a person who signs in with GitHub, makes their collaborator rows say what GitHub says. Others have none stale. */
export async function followGitHubAccess(services: Services, userId: string, repositoryId?: string): Promise<void> {
  const { accessMs, catchUpMs } = services.config.durations;
  // A list takes a request for each repository, so its answers may be older.
  const stale = (await listStale(services, userId, repositoryId, repositoryId ? accessMs : catchUpMs)).values();
  const lane = async () => {
    for (const row of stale) {
      await ask(services, row).catch(async (error) => {
        if (!(error instanceof ForgeError)) throw error;
        await deleteCollaborator(services.db, row.repository.id, userId);
        if (repositoryId && error.isRetryable) throw error;
      });
    }
  };
  await Promise.all(Array.from({ length: ASKS_AT_ONCE }, lane));
}

function listStale({ db }: Services, userId: string, repositoryId: string | undefined, mostAgeMs: number) {
  const { checkedAt } = accessChecks;
  return db
    .select({ account: githubAccounts, connection: connections, repository: repositories })
    .from(githubAccounts)
    .innerJoin(connections, and(eq(connections.url, githubAccounts.site), eq(connections.forge, "github")))
    .innerJoin(repositories, and(eq(repositories.connectionId, connections.id), isNull(repositories.removedAt)))
    .leftJoin(accessChecks, and(eq(accessChecks.userId, userId), eq(accessChecks.repositoryId, repositories.id)))
    .where(
      and(
        eq(githubAccounts.userId, userId),
        repositoryId ? eq(repositories.id, repositoryId) : undefined,
        or(isNull(checkedAt), lt(checkedAt, sql`now() - ${mostAgeMs} * interval '1 millisecond'`)),
      ),
    );
}

async function ask(services: Services, row: Awaited<ReturnType<typeof listStale>>[number]): Promise<void> {
  const { userId, login, githubId } = row.account;
  const repositoryId = row.repository.id;
  const forge = openConnection(services, row.connection).forgeOf(asHosted(row.repository));
  const permission = await forge.permissionOf(login, githubId);
  await services.db.transaction(async (tx) => {
    await tx
      .insert(accessChecks)
      .values({ userId, repositoryId })
      .onConflictDoUpdate({ target: [accessChecks.userId, accessChecks.repositoryId], set: { checkedAt: sql`now()` } });
    if (permission) await saveCollaborator(tx, repositoryId, userId, permission);
    else await deleteCollaborator(tx, repositoryId, userId);
  });
}
