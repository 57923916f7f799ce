import { and, eq, inArray, isNotNull, isNull, ne, or, sql } from "drizzle-orm";
import { Problem } from "../../domain/errors.ts";
import { canBeClaimed } from "../../domain/identity.ts";
import { fullName } from "../../domain/links.ts";
import { removeCredentials } from "../../infra/db/credentials.ts";
import type { Db } from "../../infra/db/database.ts";
import { recordEvent } from "../../infra/db/events.ts";
import { listRepositoriesPaidBy } from "../../infra/db/payers.ts";
import { type User, users } from "../../infra/db/schema/accounts.ts";
import { getUser, recordUserChange, updateUser } from "../../infra/db/users.ts";
import { ifForgeFails } from "../../infra/forges/errors.ts";
import type { Services } from "../services.ts";
import { unlinkIdentity } from "./identities.ts";
import { isInstanceAdmin, isNamedAdmin, permissionOn } from "./permissions.ts";
import { withdrawApprovalsOf } from "./standing-approval.ts";

export interface PersonChange {
  is_admin?: boolean | undefined;
  disabled?: boolean | undefined;
}

/** Or two admins could each remove the other. */
const lockAdmins = (tx: Db) => tx.execute(sql`select pg_advisory_xact_lock(hashtext('instance admins'))`);

/** An admin who has never signed in may be a mistyped login, and so does not count. */
async function requireOtherAdmin({ config }: Services, db: Db, user: User): Promise<void> {
  const isAdmin = or(eq(users.isAdmin, true), inArray(sql`lower(${users.login})`, config.admins));
  const isActive = and(eq(users.kind, "person"), isNull(users.disabledAt), isNotNull(users.signedInAt));
  if ((await db.$count(users, and(isAdmin, isActive, ne(users.id, user.id)))) > 0) return;
  throw new Problem(
    409,
    "last_admin",
    `${user.login} is the last admin. First make someone who has signed in an admin.`,
  );
}

/** The person as the change would leave them. Throws a 409 if it cannot be made. */
export async function afterChange(
  services: Services,
  user: User,
  change: PersonChange,
  db = services.db,
): Promise<User> {
  const { is_admin: isAdmin = user.isAdmin, disabled = user.disabledAt !== null } = change;
  if (change.is_admin === false && isNamedAdmin(services, user)) {
    const message = `ASSAY_ADMINS makes ${user.login} an admin. Take them out of that variable and restart Assay, or disable them.`;
    throw new Problem(409, "admin_by_configuration", message);
  }
  const after = { ...user, isAdmin, disabledAt: disabled ? (user.disabledAt ?? new Date()) : null };
  if (isInstanceAdmin(services, user) && !isInstanceAdmin(services, after)) await requireOtherAdmin(services, db, user);
  return after;
}

/** The repositories whose reviews stop, since they use the key of a person who is no longer their admin. */
export async function listUnpaidRepositories(services: Services, payer: User): Promise<string[]> {
  const unpaid: string[] = [];
  for (const repository of await listRepositoriesPaidBy(services.db, payer.id)) {
    const held = await permissionOn(services, repository.id, payer).catch(ifForgeFails(null));
    if (held !== "admin") unpaid.push(fullName(repository));
  }
  return unpaid;
}

/** Promotes, demotes, disables or enables. Their access and keys are kept for the day when they are enabled again. */
export function changePerson(services: Services, actor: string, userId: string, change: PersonChange): Promise<User> {
  return services.db.transaction(async (tx) => {
    await lockAdmins(tx);
    const user = await getUser(tx, userId);
    const { isAdmin, disabledAt } = await afterChange(services, user, change, tx);
    const changed = await updateUser(tx, userId, { isAdmin, disabledAt });
    await recordUserChange(tx, actor, user, changed);
    if (disabledAt && !user.disabledAt) {
      await removeCredentials(tx, userId);
      await withdrawApprovalsOf(tx, actor, user);
    }
    return changed;
  });
}

/** Frees an account for the next subject that has its verified address. So its holder's sessions and tokens end. */
export function unlinkAccount(services: Services, actor: string, userId: string): Promise<void> {
  return services.db.transaction(async (tx) => {
    await lockAdmins(tx);
    const issuer = await unlinkIdentity(tx, userId);
    if (!issuer) return;
    const user = await getUser(tx, userId);
    if (isInstanceAdmin(services, user) && !canBeClaimed(user.login)) await requireOtherAdmin(services, tx, user);
    await removeCredentials(tx, userId);
    const change = { before: { issuer }, after: { issuer: null } };
    await recordEvent(tx, { actor, action: "user.changed", target: user.login, ...change });
  });
}
