import { randomBytes } from "node:crypto";
import { ensureIdentifiedUser } from "../../app/access/identities.ts";
import { findConnection, listSignInConnections } from "../../app/connections.ts";
import type { Services } from "../../app/services.ts";
import type { User } from "../../infra/db/schema/accounts.ts";
import { authorizeUrl, type OAuthClient, signedInUser } from "../../infra/forges/github/sign-in.ts";
import { secretPlaces } from "../../infra/secrets/secrets.ts";
import { notFound } from "../access.ts";
import { signInUrlOf } from "../views/connections.ts";

/** For the sign-in page, which anyone may see. */
export async function listSignIns(services: Services): Promise<{ site: string; url: string }[]> {
  const rows = await listSignInConnections(services.db);
  return rows.map(({ id, url }) => ({ site: url, url: signInUrlOf(services, id) }));
}

async function clientOf({ db, secrets }: Services, id: string): Promise<{ site: string; oauth: OAuthClient }> {
  const connection = await findConnection(db, id);
  if (!connection?.sealedOauth) throw notFound("connection");
  return {
    site: connection.url,
    oauth: JSON.parse(secrets.open(connection.sealedOauth, secretPlaces.oauthClient(id))),
  };
}

/** The caller binds `state` to the browser. */
export async function beginSignIn(services: Services, connectionId: string): Promise<{ state: string; url: string }> {
  const { site, oauth } = await clientOf(services, connectionId);
  const state = randomBytes(24).toString("base64url");
  return { state, url: authorizeUrl(site, oauth.clientId, `${signInUrlOf(services, connectionId)}/callback`, state) };
}

export async function finishSignIn(services: Services, connectionId: string, code: string): Promise<User> {
  const { site, oauth } = await clientOf(services, connectionId);
  const { id, ...profile } = await signedInUser(site, oauth, code);
  return ensureIdentifiedUser(services, { ...profile, issuer: site, subject: id, groups: [] }, "github");
}
