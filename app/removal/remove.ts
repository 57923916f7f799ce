import { eq } from "drizzle-orm";
import { Problem } from "../../domain/errors.ts";
import { fullName } from "../../domain/links.ts";
import { quotePaths } from "../../domain/wording.ts";
import type { Db } from "../../infra/db/database.ts";
import { recordEvent } from "../../infra/db/events.ts";
import { lockConnection, markRemoved } from "../../infra/db/removal.ts";
import { connections } from "../../infra/db/schema/connections.ts";
import { type Repository, repositories } from "../../infra/db/schema/repositories.ts";
import type { Services } from "../services.ts";
import { finishRemoval } from "./finish.ts";

async function beginRemoval(tx: Db, repository: Repository, actor: string): Promise<void> {
  if (!(await markRemoved(tx, repository))) return;
  const before = { forge: repository.forge, url: repository.url };
  await recordEvent(tx, { actor, action: "repository.removed", target: fullName(repository), before });
}

/** Once its first transaction is committed, the sweep does whatever this could not. */
export async function removeRepository(services: Services, repository: Repository, actor: string): Promise<void> {
  await services.db.transaction((tx) => beginRemoval(tx, repository, actor));
  await finishRemoval(services, repository.id);
}

/** Throws a 409 if it is in use. Otherwise gives the hidden repositories that a GitHub App has left, which go with it. */
export async function checkUnused(db: Db, connectionId: string): Promise<Repository[]> {
  const all = await db
    .select()
    .from(repositories)
    .where(eq(repositories.connectionId, connectionId))
    .orderBy(repositories.slug);
  const inUse = all.filter(({ removedAt }) => !removedAt).map(fullName);
  if (inUse.length === 0) return all;
  const remedy = all[0]?.forge === "github" ? "uninstall the App from them on GitHub, or remove them" : "remove them";
  const message = `These repositories use the connection: ${quotePaths(inUse)}. First ${remedy}.`;
  throw new Problem(409, "connection_in_use", message, { repositories: inUse });
}

/** Deletes its credentials and its deliveries. False if there is no such connection. */
export async function removeConnection(services: Services, id: string, actor: string): Promise<boolean> {
  const hidden = await services.db.transaction(async (tx) => {
    const connection = await lockConnection(tx, id);
    if (!connection) return null;
    const left = await checkUnused(tx, id);
    for (const repository of left) await beginRemoval(tx, repository, actor);
    await tx.delete(connections).where(eq(connections.id, id));
    const before = { id, forge: connection.forge, login: connection.login };
    await recordEvent(tx, { actor, action: "connection.removed", target: connection.url, before });
    return left;
  });
  for (const repository of hidden ?? []) await finishRemoval(services, repository.id);
  return hidden !== null;
}
