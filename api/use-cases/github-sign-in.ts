import { randomBytes } from "node:crypto";
import { and, eq, isNotNull, sql } from "drizzle-orm";
import { findConnection } from "../../app/connections.ts";
import type { Services } from "../../app/services.ts";
import type { Db } from "../../infra/db/database.ts";
import type { User } from "../../infra/db/schema/accounts.ts";
import { connections, githubAccounts } from "../../infra/db/schema/connections.ts";
import { accessChecks } from "../../infra/db/schema/hosted.ts";
import { addUser, ensureUser, updateUser } from "../../infra/db/users.ts";
import { authorizeUrl, type GitHubUser, type OAuthClient, signedInUser } from "../../infra/forges/github/sign-in.ts";
import { secretPlaces } from "../../infra/secrets/secrets.ts";
import { notFound } from "../access.ts";
import { signInUrlOf } from "../views/connections.ts";

/** For the sign-in page, which anyone may see. */
export async function listSignIns(services: Services): Promise<{ site: string; url: string }[]> {
  const rows = await services.db
    .select()
    .from(connections)
    .where(isNotNull(connections.sealedOauth))
    .orderBy(connections.createdAt);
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
  const person = await signedInUser(site, oauth, code);
  return services.db.transaction(async (tx) => {
    await tx.execute(sql`select pg_advisory_xact_lock(hashtext(${`${site} ${person.id}`}))`);
    const [known] = await tx
      .update(githubAccounts)
      .set({ login: person.login })
      .where(and(eq(githubAccounts.site, site), eq(githubAccounts.githubId, person.id)))
      .returning();
    const userId = known?.userId ?? (await addAccount(tx, site, person));
    await tx.delete(accessChecks).where(eq(accessChecks.userId, userId));
    return updateUser(tx, userId, { email: person.email });
  });
}

/**
 * The suffix keeps a name on GitHub from ever being a local person's, or one that ASSAY_ADMINS means for one.
 * A share may have named the login already, which is then the newcomer's unless it is bound to someone else.
 */
async function addAccount(tx: Db, site: string, { id, login, name }: GitHubUser): Promise<string> {
  for (let count = 1; ; count++) {
    const wanted = `${login}${count > 1 ? `.${count}` : ""}[github]`;
    const user = (await addUser(tx, { login: wanted, name, kind: "person" })) ?? (await ensureUser(tx, wanted));
    const account = { site, githubId: id, login, userId: user.id };
    const bound = await tx
      .insert(githubAccounts)
      .values(account)
      .onConflictDoNothing({ target: githubAccounts.userId })
      .returning();
    if (bound.length > 0) return user.id;
  }
}
