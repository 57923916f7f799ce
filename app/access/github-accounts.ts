import { and, eq, sql } from "drizzle-orm";
import type { Db } from "../../infra/db/database.ts";
import type { User } from "../../infra/db/schema/accounts.ts";
import { githubAccounts } from "../../infra/db/schema/connections.ts";
import { accessChecks } from "../../infra/db/schema/hosted.ts";
import { addUser, ensureUser, updateUser } from "../../infra/db/users.ts";
import type { GitHubUser } from "../../infra/forges/github/sign-in.ts";

/** The user of someone who signed in with GitHub, created the first time. Their access is then looked up again. */
export function ensureGitHubUser(db: Db, site: string, person: GitHubUser): Promise<User> {
  return db.transaction(async (tx) => {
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
