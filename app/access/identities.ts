import { and, eq, inArray, lt, sql } from "drizzle-orm";
import { type Identity, loginChoices } from "../../domain/identity.ts";
import { SESSION_MS } from "../../infra/db/credentials.ts";
import { type Db, fromNow } from "../../infra/db/database.ts";
import { recordEvent } from "../../infra/db/events.ts";
import { identities } from "../../infra/db/schema/access.ts";
import { type User, users } from "../../infra/db/schema/accounts.ts";
import { accessChecks } from "../../infra/db/schema/hosted.ts";
import { collaborators } from "../../infra/db/schema/repositories.ts";
import { addUser, findUser, getUser, updateUser } from "../../infra/db/users.ts";
import type { Services } from "../services.ts";

/** Longer than a session, so that nobody who keeps using the pages is without their groups in between. */
const GROUPS_MS = 2 * SESSION_MS;

/** The user of someone whom an issuer signed in, created the first time. */
export function ensureIdentifiedUser(
  { db, config }: Services,
  who: Identity,
  method: "github" | "oidc",
): Promise<User> {
  return db.transaction(async (tx) => {
    await tx.execute(sql`select pg_advisory_xact_lock(hashtext(${`${who.issuer} ${who.subject}`}))`);
    const known = await refreshIdentity(tx, who);
    if (known) return known;
    const { issuer, subject, name, email, groups } = who;
    const choices = loginChoices(who, method);
    for (;;) {
      const { login, isVouched } = choices.next().value;
      if (!isVouched && config.admins.includes(login.toLowerCase())) continue;
      const user = (await addUser(tx, { login, kind: "person" })) ?? (isVouched && (await findUser(tx, login)));
      if (!user) continue;
      // An account that is bound already stays its holder's, whoever has the name or the address now.
      const bound = await tx
        .insert(identities)
        .values({ issuer, subject, login: who.login, userId: user.id })
        .onConflictDoNothing({ target: identities.userId })
        .returning();
      if (bound.length > 0) return updateUser(tx, user.id, { name, email, groups });
    }
  });
}

/** Stores what the issuer now says of someone who is known, and has their access on a forge looked up again. */
export async function refreshIdentity(tx: Db, who: Identity): Promise<User | undefined> {
  const { issuer, subject, login, name, email, groups } = who;
  const [known] = await tx
    .update(identities)
    .set({ login, confirmedAt: sql`now()` })
    .where(and(eq(identities.issuer, issuer), eq(identities.subject, subject)))
    .returning();
  if (!known) return undefined;
  await tx
    .update(accessChecks)
    .set({ checkedAt: new Date(0) })
    .where(eq(accessChecks.userId, known.userId));
  await saveGroups(tx, await getUser(tx, known.userId), groups);
  return updateUser(tx, known.userId, { name, email });
}

async function saveGroups(tx: Db, user: User, groups: string[]): Promise<void> {
  if (JSON.stringify(user.groups) === JSON.stringify(groups)) return;
  await updateUser(tx, user.id, { groups });
  const change = { before: { groups: user.groups }, after: { groups } };
  await recordEvent(tx, { actor: null, action: "user.changed", target: user.login, ...change });
}

/** Groups are read only at a sign-in, so without this a token, or a payer, would keep what they gave for ever. */
export function expireGroups(db: Db): Promise<void> {
  return db.transaction(async (tx) => {
    const stale = await tx
      .select({ user: users })
      .from(identities)
      .innerJoin(users, eq(users.id, identities.userId))
      .where(and(lt(identities.confirmedAt, fromNow(-GROUPS_MS)), sql`${users.groups} <> '[]'`))
      .for("no key update", { skipLocked: true });
    for (const { user } of stale) await saveGroups(tx, user, []);
  });
}

/** Ends what the issuer gave an account, which is then pending again. Returns the issuer that it was bound to, if any. */
export async function unlinkIdentity(tx: Db, userId: string): Promise<string | undefined> {
  const [identity] = await tx.delete(identities).where(eq(identities.userId, userId)).returning();
  if (!identity) return undefined;
  const checked = await tx.delete(accessChecks).where(eq(accessChecks.userId, userId)).returning();
  const ids = checked.map(({ repositoryId }) => repositoryId);
  await tx.delete(collaborators).where(and(eq(collaborators.userId, userId), inArray(collaborators.repositoryId, ids)));
  await updateUser(tx, userId, { groups: [], signedInAt: null });
  return identity.issuer;
}
