import { eq, isNotNull, sql } from "drizzle-orm";
import type { ForgeAccount } from "../domain/forge-events.ts";
import { DEFAULT_AGENT } from "../domain/settings.ts";
import type { Db } from "../infra/db/database.ts";
import { only } from "../infra/db/database.ts";
import { recordEvent } from "../infra/db/events.ts";
import type { User } from "../infra/db/schema/accounts.ts";
import { type ConnectionRow, connections } from "../infra/db/schema/connections.ts";
import type { Repository } from "../infra/db/schema/repositories.ts";
import { repositories } from "../infra/db/schema/repositories.ts";
import { addressesOf } from "../infra/forges/github/client.ts";
import type { OAuthClient } from "../infra/forges/github/sign-in.ts";
import { getAdapter } from "../infra/forges/registry.ts";
import type { Connection, Credentials, HostedForge, HostedRepository } from "../infra/forges/types.ts";
import { secretPlaces } from "../infra/secrets/secrets.ts";
import { withoutDisabled } from "./disabled-on-forge.ts";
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

export async function getForgeContext(services: Services, repository: Repository): Promise<ForgeContext> {
  const hosted = asHosted(repository);
  const connection = await getConnection(services.db, repository.connectionId ?? "");
  const forge = openConnection(services, connection).forgeOf(hosted);
  return { repository, connection, forge: withoutDisabled(services.db, connection.url, forge) };
}

/** Gitea and GitLab do not mark our account as a bot. */
export function isOurAccount(connection: ConnectionRow, login: string): boolean {
  return login.toLowerCase() === connection.login.toLowerCase();
}

export function isPerson({ connection }: ForgeContext, actor: ForgeAccount): boolean {
  return !actor.isBot && !isOurAccount(connection, actor.login);
}

export function namesOfAgent({ repository, connection }: ForgeContext): string[] {
  return [repository.settings?.agent ?? DEFAULT_AGENT, connection.login];
}

interface NewConnection {
  id: string;
  forge: string;
  url: string;
  login: string;
  credentials: Credentials;
  webhookSecret: string;
  oauth: OAuthClient | null;
}

export async function storeConnection(
  { db, secrets }: Services,
  creator: User,
  given: NewConnection,
): Promise<ConnectionRow> {
  const { credentials, webhookSecret, oauth, ...row } = given;
  const values = {
    ...row,
    url: row.forge === "github" ? addressesOf(row.url).web : row.url.replace(/\/+$/, ""),
    creatorId: creator.id,
    sealedCredentials: secrets.seal(JSON.stringify(credentials), secretPlaces.credentials(row.id)),
    sealedWebhookSecret: secrets.seal(webhookSecret, secretPlaces.webhookSecret(row.id)),
    sealedOauth: oauth && secrets.seal(JSON.stringify(oauth), secretPlaces.oauthClient(row.id)),
  };
  return db.transaction(async (tx) => {
    const after = { forge: row.forge, login: row.login };
    await recordEvent(tx, { actor: creator.login, action: "connection.added", target: values.url, after });
    return only(await tx.insert(connections).values(values).returning());
  });
}

/** Has the next sweep catch up on what the old credentials could not do. */
export async function saveCredentials(
  { db, secrets }: Services,
  actor: User,
  { id, url, login: before }: ConnectionRow,
  login: string,
  credentials: Credentials,
) {
  const sealedCredentials = secrets.seal(JSON.stringify(credentials), secretPlaces.credentials(id));
  const catchUpDueAt = sql`now()`;
  await db.transaction(async (tx) => {
    await tx.update(connections).set({ login, sealedCredentials, catchUpDueAt }).where(eq(connections.id, id));
    const change = { before: { login: before }, after: { login, credentials: "replaced" } };
    await recordEvent(tx, { actor: actor.login, action: "connection.changed", target: url, ...change });
  });
  await db.update(repositories).set({ catchUpDueAt }).where(eq(repositories.connectionId, id));
}

export function listSignInConnections(db: Db): Promise<ConnectionRow[]> {
  return db.select().from(connections).where(isNotNull(connections.sealedOauth)).orderBy(connections.createdAt);
}
