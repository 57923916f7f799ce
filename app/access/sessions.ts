import { and, eq, isNull, lt, or, type SQL } from "drizzle-orm";
import type { SignInMethod } from "../../domain/identity.ts";
import { addSession, takeSignInLink } from "../../infra/db/credentials.ts";
import type { Db } from "../../infra/db/database.ts";
import { recordEvent } from "../../infra/db/events.ts";
import { type User, users } from "../../infra/db/schema/accounts.ts";

/** A sign-in proxy vouches for each request. One this long after the last sign-in counts as a new one. */
const PROXY_SIGN_IN_MS = 12 * 3_600_000;

/** False for someone who is disabled. It locks their row, so that disabling cannot miss a session that is being made. */
async function recordSignIn(tx: Db, userId: string, method: SignInMethod, onlyIf?: SQL): Promise<boolean> {
  const [user] = await tx
    .update(users)
    .set({ signedInAt: new Date() })
    .where(and(eq(users.id, userId), isNull(users.disabledAt), onlyIf))
    .returning();
  if (!user) return false;
  await recordEvent(tx, { actor: user.login, action: "session.started", target: user.login, after: { method } });
  return true;
}

/** Returns the session's secret, or null for someone who is disabled. */
export function startSession(db: Db, userId: string, method: SignInMethod): Promise<string | null> {
  return db.transaction(async (tx) => ((await recordSignIn(tx, userId, method)) ? addSession(tx, userId) : null));
}

/** Uses a link up, and returns the new session's secret. */
export function redeemSignInLink(db: Db, secret: string): Promise<string | null> {
  return db.transaction(async (tx) => {
    const userId = await takeSignInLink(tx, secret);
    return userId ? startSession(tx, userId, "link") : null;
  });
}

export async function recordProxySignIn(db: Db, { id, signedInAt }: User): Promise<void> {
  const since = new Date(Date.now() - PROXY_SIGN_IN_MS);
  if (signedInAt && signedInAt >= since) return;
  await db.transaction((tx) =>
    recordSignIn(tx, id, "proxy", or(isNull(users.signedInAt), lt(users.signedInAt, since))),
  );
}
