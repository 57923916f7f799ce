import { randomBytes, randomUUID } from "node:crypto";
import { z } from "zod";
import { findConnection, saveCredentials, storeConnection } from "../../app/connections.ts";
import type { Services } from "../../app/services.ts";
import { connectionsWithLastDelivery } from "../../app/sync/deliveries.ts";
import { syncInstallations } from "../../app/sync/installations.ts";
import { invalid, Problem } from "../../domain/errors.ts";
import { isForgeError } from "../../infra/forges/errors.ts";
import { FORGES, getAdapter } from "../../infra/forges/registry.ts";
import type { Credentials } from "../../infra/forges/types.ts";
import { authorizeInstance, type Caller, notFound } from "../access.ts";
import { parse, parseAndCheck, refuseFaults, requiredText, type WithBody } from "../input.ts";
import { showConnection } from "../views/connections.ts";

const isSite = (url: string) => /^https?:\/\/[^/@]+(\/[^?#]*)?$/i.test(url) && URL.canParse(url);
export const siteSchema = requiredText(2000).refine(
  isSite,
  "must be the forge's http or https address, with no password or query",
);

export const credentialsInput = z
  .object({
    token: requiredText(2000),
    app_id: z.union([requiredText(100), z.int().positive()]),
    private_key: requiredText(20_000),
  })
  .partial();

export const connectionInput = credentialsInput.extend({
  forge: z.enum(Object.keys(FORGES)),
  url: siteSchema,
  webhook_secret: z.string().min(1).max(1000).optional(),
  client_id: requiredText(200).optional(),
  client_secret: requiredText(200).optional(),
});

function credentialsIn(forge: string, { token, app_id, private_key }: z.output<typeof credentialsInput>): Credentials {
  const isApp = forge === "github";
  const why = isApp
    ? ": GitHub is reached as an App, since a token cannot write check runs"
    : ` for ${getAdapter(forge).title}`;
  const missing = Object.entries(isApp ? { app_id, private_key } : { token }).filter(([, value]) => !value);
  refuseFaults(missing.map(([field]) => ({ field, message: `\`${field}\` is required${why}.` })));
  return isApp ? { appId: String(app_id), privateKey: String(private_key) } : { token: String(token) };
}

/** Whom the forge takes the credentials for. Its refusal names the field to look at. */
async function loginOn(forge: string, url: string, credentials: Credentials): Promise<string> {
  try {
    return (await getAdapter(forge).connect(url, credentials).self()).login;
  } catch (error) {
    if (!isForgeError(error, "credentials", "permission", "not-found")) throw error;
    const secret = "token" in credentials ? "token" : "private_key";
    throw new Problem(422, "unprocessable", error.message, { field: error.kind === "not-found" ? "url" : secret });
  }
}

export async function addConnection(services: Services, caller: Caller, { body }: WithBody) {
  authorizeInstance(services, caller, "manageConnections");
  const { forge, url, webhook_secret, client_id, client_secret, ...given } = await parseAndCheck(
    connectionInput,
    body,
    ({ forge, ...valid }) => forge && credentialsIn(forge, valid),
    ({ forge, webhook_secret }) => {
      if (forge === "github" && !webhook_secret)
        throw invalid("webhook_secret", "`webhook_secret` is required for GitHub. Give the one in the App's settings.");
    },
    ({ forge, client_id, client_secret }) => {
      if ((client_id || client_secret) && !(forge === "github" && client_id && client_secret))
        throw invalid("client_id", "`client_id` and `client_secret` go together, and only with GitHub.");
    },
  );
  const credentials = credentialsIn(forge, given);
  const oauth = client_id && client_secret ? { clientId: client_id, clientSecret: client_secret } : null;
  const login = await loginOn(forge, url, credentials);
  const webhookSecret = webhook_secret ?? randomBytes(32).toString("hex");
  const connection = await storeConnection(services, caller.user, {
    id: randomUUID(),
    forge,
    url,
    login,
    credentials,
    webhookSecret,
    oauth,
  });
  if (forge === "github") {
    await syncInstallations(services, connection).catch((err) =>
      services.log.warn({ err }, "The App's repositories were not listed; the sweep will list them"),
    );
  }
  return showConnection(services, { connection, lastDeliveryAt: null });
}

export async function listConnections(services: Services, caller: Caller) {
  authorizeInstance(services, caller, "readConnections");
  const rows = await connectionsWithLastDelivery(services.db);
  return { items: rows.map((row) => showConnection(services, row)), next: null };
}

export async function replaceCredentials(services: Services, caller: Caller, { id, body }: { id: string } & WithBody) {
  authorizeInstance(services, caller, "manageConnections");
  const connection = await findConnection(services.db, id);
  if (!connection) throw notFound("connection");
  const credentials = credentialsIn(connection.forge, parse(credentialsInput, body));
  const login = await loginOn(connection.forge, connection.url, credentials);
  await saveCredentials(services, caller.user, connection, login, credentials);
}
