import type { Services } from "../app/services.ts";
import { FIRST_ADMIN } from "../domain/access.ts";
import { UserError } from "../domain/errors.ts";
import { addSignInLink } from "../infra/db/credentials.ts";
import type { Db } from "../infra/db/database.ts";
import { ensureUser, findFirstAdmin, updateUser } from "../infra/db/users.ts";

export interface Person {
  login: string;
  admin?: boolean;
  email?: string;
}

/** Creates the person if need be. A login that is an email address also gets their mail, unless another is given. */
export async function signInLink(db: Db, publicUrl: string, { login, admin, email }: Person): Promise<string> {
  const user = await ensureUser(db, login);
  if (user.kind === "agent") throw new UserError(`${user.login} is an agent, which uses tokens. Choose another login.`);
  await updateUser(db, user.id, {
    isAdmin: admin || user.isAdmin,
    email: email ?? user.email ?? (login.includes("@") ? login : null),
  });
  return addSignInLink(db, publicUrl, user.id);
}

export async function firstAdmin({ config, db }: Services): Promise<Person> {
  const login = config.admins[0] ?? (await findFirstAdmin(db))?.login;
  return login ? { login } : { login: FIRST_ADMIN, admin: true };
}
