import { and, eq, isNotNull, sql } from "drizzle-orm";
import type { Db } from "../infra/db/database.ts";
import { identities } from "../infra/db/schema/access.ts";
import { users } from "../infra/db/schema/accounts.ts";
import type { HostedForge } from "../infra/forges/types.ts";

/** The forge at `url`, on which the account of a person who signed in through it and is now disabled has no access. */
export function withoutDisabled(db: Db, url: string, forge: HostedForge): HostedForge {
  async function isDisabled(login: string): Promise<boolean> {
    const hadLogin = and(eq(identities.issuer, url), sql`lower(${identities.login}) = lower(${login})`);
    const disabled = await db
      .select({ subject: identities.subject })
      .from(identities)
      .innerJoin(users, eq(users.id, identities.userId))
      .where(and(hadLogin, isNotNull(users.disabledAt)));
    // The login may have passed to someone else since they last signed in.
    for (const { subject } of disabled) if (await forge.permissionOf(login, subject)) return true;
    return false;
  }
  const { permissionOf, mayStillWrite } = forge;
  return {
    ...forge,
    permissionOf: async (login, accountId) => ((await isDisabled(login)) ? null : permissionOf(login, accountId)),
    ...(mayStillWrite && { mayStillWrite: async (login) => !(await isDisabled(login)) && mayStillWrite(login) }),
  };
}
