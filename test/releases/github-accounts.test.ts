import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { ensureIdentifiedUser } from "../../app/access/identities.ts";
import { findUser } from "../../infra/db/users.ts";
import { freshDatabase } from "../support/database.ts";
import { RELEASES } from "./support.ts";

const ROWS = `
insert into public.users (login, kind) values ('alice[github]', 'person'), ('mistyped', 'person');
insert into public.github_accounts select 'https://github.com', '42', 'alice', id from public.users where login = 'alice[github]';`;

test("someone who signed in with GitHub under 0.1.0 keeps their account, under a new name there too", async () => {
  const { db, close } = await freshDatabase(readFileSync(join(RELEASES, "0.1.0.sql"), "utf8") + ROWS);
  try {
    const who = { issuer: "https://github.com", subject: "42", login: "renamed", name: null, email: null, groups: [] };
    const user = await ensureIdentifiedUser({ db, config: { admins: [] } }, who, "github");
    expect(user.login).toBe("alice[github]");
    expect(user.signedInAt).not.toBeNull();
    expect((await findUser(db, "mistyped")).signedInAt).toBeNull();
  } finally {
    await close();
  }
});
