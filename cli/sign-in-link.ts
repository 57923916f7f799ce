import type { Services } from "../app/services.ts";
import { FIRST_ADMIN } from "../domain/access.ts";
import { UserError } from "../domain/errors.ts";
import { addSignInLink } from "../infra/db/credentials.ts";
import type { Db } from "../infra/db/database.ts";
import { ensureUser, findFirstAdmin, findUser, recordUserChange, updateUser } from "../infra/db/users.ts";

export interface Person {
  login: string;
  admin?: boolean;
  email?: string;
}

/**
 * Creates the person if need be. A login that is an email address also gets their mail, unless another is given.
 * `admin` also enables them, so that whoever runs the server cannot be locked out.
 */
export function signInLink(db: Db, publicUrl: string, { login, admin, email }: Person): Promise<string> {
  return db.transaction(async (tx) => {
    const user = await ensureUser(tx, login);
    if (user.kind === "agent")
      throw new UserError(`${user.login} is an agent, which uses tokens. Choose another login.`);
    if (user.disabledAt && !admin)
      throw new UserError(`${user.login} is disabled. An instance admin can enable them on the page /people.`);
    const changed = await updateUser(tx, user.id, {
      ...(admin && { isAdmin: true, disabledAt: null }),
      email: email ?? user.email ?? (login.includes("@") ? login : null),
    });
    await recordUserChange(tx, null, user, changed);
    return addSignInLink(tx, publicUrl, user.id);
  });
}

export async function firstAdmin({ config, db }: Services): Promise<Person> {
  for (const login of config.admins) if (!(await findUser(db, login))?.disabledAt) return { login };
  const login = (await findFirstAdmin(db))?.login;
  return login ? { login } : { login: FIRST_ADMIN, admin: true };
}
