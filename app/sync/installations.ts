import { isDeepStrictEqual } from "node:util";
import { and, eq } from "drizzle-orm";
import { fullName } from "../../domain/links.ts";
import type { Db } from "../../infra/db/database.ts";
import { databaseTime, only } from "../../infra/db/database.ts";
import { recordEvent } from "../../infra/db/events.ts";
import { findRepositoryByName } from "../../infra/db/lists/repositories.ts";
import { listOpenPulls } from "../../infra/db/pulls.ts";
import { freeSlug, withoutRemoved } from "../../infra/db/removal.ts";
import { type Adder, insertRepository } from "../../infra/db/repository-setup.ts";
import { withSettingsLocked } from "../../infra/db/review-settings.ts";
import { type ConnectionRow, connections } from "../../infra/db/schema/connections.ts";
import { type Repository, repositories } from "../../infra/db/schema/repositories.ts";
import { getUser } from "../../infra/db/users.ts";
import { listInstalledRepositories } from "../../infra/forges/github/installations.ts";
import type { HostedRepository } from "../../infra/forges/types.ts";
import { isInstanceAdmin } from "../access/permissions.ts";
import { credentialsOf, type ForgeContext } from "../connections.ts";
import { cancelRuns } from "../pulls/cancel-runs.ts";
import { changePull } from "../pulls/change-pull.ts";
import { announceLimits } from "../quota/announce.ts";
import type { Services } from "../services.ts";

const UNINSTALLED = { title: "Cancelled: the App was removed", message: "The App was removed from the repository." };

export async function findHostedRepository(
  db: Db,
  connectionId: string,
  forgeId: string,
): Promise<Repository | undefined> {
  const [repository] = await db
    .select()
    .from(repositories)
    .where(and(eq(repositories.connectionId, connectionId), eq(repositories.forgeId, forgeId)));
  return repository;
}

/** Undefined when it is already there, or its name is taken. */
export async function insertHostedRepository(
  db: Db,
  connection: ConnectionRow,
  hosted: HostedRepository,
  adder: Adder,
) {
  const values = { ...hosted, forge: connection.forge, connectionId: connection.id };
  return insertRepository(db, { ...values, slug: await freeSlug(db, fullName(hosted)) }, adder);
}

/** Makes our repositories match those that the GitHub App is installed on, but for any that were removed here. Nothing is deleted. */
export async function syncInstallations(services: Services, connection: ConnectionRow): Promise<void> {
  const listedAt = await databaseTime(services.db);
  const listed = await listInstalledRepositories(connection.url, credentialsOf(services, connection));
  const { added, left } = await withSettingsLocked(services.db, async (tx) => {
    const isIt = eq(connections.id, connection.id);
    const latest = only(await tx.select().from(connections).where(isIt).for("no key update"));
    if (latest.listedAt && latest.listedAt > listedAt) return { added: [], left: [] };
    await tx.update(connections).set({ listedAt }).where(isIt);
    return matchRepositories(services, tx, connection, await withoutRemoved(tx, connection.id, listed));
  });
  for (const repository of left) await cancelAllRuns(services, repository);
  if (added.some(({ enabled }) => enabled)) await announceLimits(services);
}

async function matchRepositories(services: Services, tx: Db, connection: ConnectionRow, listed: HostedRepository[]) {
  const { log } = services;
  const creator = await getUser(tx, connection.creatorId);
  const admin = isInstanceAdmin(services, creator) ? creator : null;
  const stored = await tx.select().from(repositories).where(eq(repositories.connectionId, connection.id));
  const left = stored.filter(
    ({ forgeId, removedAt }) => !removedAt && !listed.some((each) => each.forgeId === forgeId),
  );
  for (const repository of left) await followForge(tx, repository, { removedAt: new Date() });

  const added: Repository[] = [];
  const pairs = listed.map((hosted) => ({ hosted, known: stored.find(({ forgeId }) => forgeId === hosted.forgeId) }));
  // Renamings go first, as they free names.
  for (const { hosted, known } of pairs.sort((a, b) => Number(!a.known) - Number(!b.known))) {
    if (known && !known.removedAt && known.url === hosted.url && known.installationId === hosted.installationId)
      continue;
    if (await isNameTaken(tx, hosted, known)) {
      log.warn({ repository: fullName(hosted) }, "An installed repository has the name of another that was added");
    } else if (known) {
      await followForge(tx, known, { ...hosted, removedAt: null, catchUpDueAt: new Date() });
    } else {
      const repository = await insertHostedRepository(tx, connection, hosted, { actor: null, admin });
      if (repository) added.push(repository);
    }
  }
  return { added, left };
}

/** For GitLab and Gitea. It keeps its old name here while another repository has the new one. */
export async function syncRepositoryName({ db }: Services, { repository, forge }: ForgeContext): Promise<void> {
  const hosted = await forge.polling?.readRepository();
  if (!hosted || hosted.url === repository.url || (await isNameTaken(db, hosted, repository))) return;
  await db.transaction((tx) => followForge(tx, repository, hosted));
}

/** Stores what the forge says of a repository. A new name, and the App's leaving or return, go into the audit log. */
async function followForge(tx: Db, stored: Repository, values: Partial<Repository>): Promise<void> {
  await tx.update(repositories).set(values).where(eq(repositories.id, stored.id));
  const [before, after] = [stored, { ...stored, ...values }].map((each) => ({
    name: fullName(each),
    installed: each.removedAt === null,
  }));
  if (!isDeepStrictEqual(before, after))
    await recordEvent(tx, { actor: null, action: "repository.changed", target: fullName(stored), before, after });
}

async function isNameTaken(db: Db, { owner, name }: HostedRepository, self: Repository | undefined): Promise<boolean> {
  const holder = await findRepositoryByName(db, owner, name);
  return holder !== undefined && holder.id !== self?.id;
}

async function cancelAllRuns(services: Services, repository: Repository): Promise<void> {
  for (const { id } of await listOpenPulls(services.db, repository.id))
    await changePull(services, id, async (tx) => (await cancelRuns(tx, id, undefined, UNINSTALLED)) > 0);
}
