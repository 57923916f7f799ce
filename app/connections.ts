import { eq } from "drizzle-orm";
import type { Db } from "../infra/db/database.ts";
import { only } from "../infra/db/only.ts";
import { type ConnectionRow, connections } from "../infra/db/schema/connections.ts";
import type { Repository } from "../infra/db/schema/repositories.ts";
import { getAdapter } from "../infra/forges/registry.ts";
import type { Connection, Credentials, HostedForge, HostedRepository } from "../infra/forges/types.ts";
import { secretPlaces } from "../infra/secrets/secrets.ts";
import type { Services } from "./services.ts";

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;

/** A hosted repository, with all that is needed to act on it. */
export interface ForgeContext {
  repository: Repository;
  connection: ConnectionRow;
  forge: HostedForge;
}

/** Kept for the tokens that they cache. */
const opened = new Map<string, { sealedCredentials: string; connection: Connection }>();

export async function findConnection(db: Db, id: string): Promise<ConnectionRow | undefined> {
  return UUID.test(id) ? (await db.select().from(connections).where(eq(connections.id, id)))[0] : undefined;
}

export async function getConnection(db: Db, id: string): Promise<ConnectionRow> {
  return only(await db.select().from(connections).where(eq(connections.id, id)));
}

export function credentialsOf({ secrets }: Services, { id, sealedCredentials }: ConnectionRow): Credentials {
  return JSON.parse(secrets.open(sealedCredentials, secretPlaces.credentials(id)));
}

export function webhookSecretOf({ secrets }: Services, { id, sealedWebhookSecret }: ConnectionRow): string {
  return secrets.open(sealedWebhookSecret, secretPlaces.webhookSecret(id));
}

export function webhookUrlOf({ config }: Services, connectionId: string): string {
  return `${config.publicUrl}/webhooks/${connectionId}`;
}

export function openConnection(services: Services, row: ConnectionRow): Connection {
  const known = opened.get(row.id);
  if (known?.sealedCredentials === row.sealedCredentials) return known.connection;
  const connection = getAdapter(row.forge).connect(row.url, credentialsOf(services, row));
  opened.set(row.id, { sealedCredentials: row.sealedCredentials, connection });
  return connection;
}

export function asHosted({ owner, name, url, forgeId, installationId }: Repository): HostedRepository {
  if (forgeId === null) throw new Error("A plain git repository has no forge");
  return { owner, name, url, forgeId, installationId };
}

export async function hostingOf(services: Services, repository: Repository): Promise<ForgeContext> {
  const hosted = asHosted(repository);
  const connection = await getConnection(services.db, repository.connectionId ?? "");
  return { repository, connection, forge: openConnection(services, connection).forgeOf(hosted) };
}

/** Gitea and GitLab do not mark our account as a bot. */
export function isOurAccount(connection: ConnectionRow, login: string): boolean {
  return login.toLowerCase() === connection.login.toLowerCase();
}
