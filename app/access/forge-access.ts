import { and, eq, inArray, isNull, lt, or, sql } from "drizzle-orm";
import pLimit from "p-limit";
import { setCollaborator } from "../../infra/db/collaborators.ts";
import { fromNow } from "../../infra/db/database.ts";
import { identities } from "../../infra/db/schema/access.ts";
import { users } from "../../infra/db/schema/accounts.ts";
import { connections } from "../../infra/db/schema/connections.ts";
import { accessChecks } from "../../infra/db/schema/hosted.ts";
import { repositories } from "../../infra/db/schema/repositories.ts";
import { ForgeError } from "../../infra/forges/errors.ts";
import { asHosted, openConnection } from "../connections.ts";
import type { Services } from "../services.ts";

const REQUESTS_AT_ONCE = 6;

/** Copies a forge's permissions into the collaborator rows of a person who signs in through it. For others it does nothing. */
export async function syncForgeAccess(services: Services, userId: string, repositoryId?: string): Promise<void> {
  const { accessMs, catchUpMs } = services.config.durations;
  // A list takes a request for each repository, so its answers may be older.
  const stale = await (repositoryId
    ? listFollowed(services, [userId], [repositoryId], accessMs)
    : listFollowed(services, [userId], null, catchUpMs));
  await pLimit(REQUESTS_AT_ONCE).map(stale, (row) =>
    refreshPermission(services, row).catch(async (error) => {
      if (!(error instanceof ForgeError)) throw error;
      await services.db.transaction((tx) => setCollaborator(tx, null, { ...row, permission: null }));
      if (repositoryId && error.isRetryable) throw error;
    }),
  );
}

/** Whether a person's access to a repository is copied from its forge. */
export async function followsForge(services: Services, userId: string, repositoryId: string): Promise<boolean> {
  return (await listFollowed(services, [userId], [repositoryId], null)).length > 0;
}

/** Each of these people with each repository on their forge. With `maxAgeMs`, only those whose last answer is older. */
export function listFollowed(
  { db }: Services,
  userIds: string[],
  repositoryIds: string[] | null,
  maxAgeMs: number | null,
) {
  const { checkedAt } = accessChecks;
  return db
    .select({ identity: identities, user: users, connection: connections, repository: repositories })
    .from(identities)
    .innerJoin(users, eq(users.id, identities.userId))
    .innerJoin(connections, eq(connections.url, identities.issuer))
    .innerJoin(repositories, and(eq(repositories.connectionId, connections.id), isNull(repositories.removedAt)))
    .leftJoin(
      accessChecks,
      and(eq(accessChecks.userId, identities.userId), eq(accessChecks.repositoryId, repositories.id)),
    )
    .where(
      and(
        inArray(identities.userId, userIds),
        repositoryIds ? inArray(repositories.id, repositoryIds) : undefined,
        maxAgeMs === null ? undefined : or(isNull(checkedAt), lt(checkedAt, fromNow(-maxAgeMs))),
      ),
    );
}

async function refreshPermission(
  services: Services,
  row: Awaited<ReturnType<typeof listFollowed>>[number],
): Promise<void> {
  const { userId, login, subject } = row.identity;
  const repositoryId = row.repository.id;
  const forge = openConnection(services, row.connection).forgeOf(asHosted(row.repository));
  const permission = await forge.permissionOf(login, subject);
  await services.db.transaction(async (tx) => {
    await tx
      .insert(accessChecks)
      .values({ userId, repositoryId })
      .onConflictDoUpdate({ target: [accessChecks.userId, accessChecks.repositoryId], set: { checkedAt: sql`now()` } });
    await setCollaborator(tx, null, { ...row, permission });
  });
}
