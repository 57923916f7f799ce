import { and, eq, gt, inArray, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import type { Db } from "./database.ts";
import { type PageRequest, pageOf } from "./lists/page.ts";
import { type User, users } from "./schema/accounts.ts";
import { pulls } from "./schema/pulls.ts";
import { instanceSettings, repositories } from "./schema/repositories.ts";
import { shares, taskComments } from "./schema/sharing.ts";

/** With no `creatorId`, everyone's. */
export function pageOfAgents(db: Db, creatorId: string | undefined, page: PageRequest<string>) {
  const creators = alias(users, "creators");
  const byCreator = creatorId === undefined ? undefined : eq(users.creatorId, creatorId);
  const query = db
    .select({ login: users.login, name: users.name, creator: creators.login })
    .from(users)
    .leftJoin(creators, eq(creators.id, users.creatorId))
    .where(and(eq(users.kind, "agent"), byCreator, gt(users.login, page.cursor ?? "")))
    .orderBy(users.login);
  return pageOf(query, page, (row) => row.login);
}

/** Whether reviews that are on, or that new repositories will have on, are posted under this agent's name. */
export async function isReviewer(db: Db, { login }: User): Promise<boolean> {
  const countIn = (table: typeof repositories | typeof instanceSettings) =>
    db.$count(table, and(eq(table.enabled, true), sql`${table.settings} ->> 'agent' = ${login}`));
  return (await countIn(repositories)) + (await countIn(instanceSettings)) > 0;
}

/** Its tokens, access and shares go with it. What it wrote is renamed, so that the login's next holder is not its author. */
export function removeAgent(db: Db, { id, login }: User): Promise<void> {
  const author = `${login}[deleted]`;
  return db.transaction(async (tx) => {
    const plainGit = tx.select({ id: repositories.id }).from(repositories).where(eq(repositories.forge, "git"));
    await tx
      .update(pulls)
      .set({ author })
      .where(and(eq(pulls.author, login), inArray(pulls.repositoryId, plainGit)));
    await tx.update(taskComments).set({ author }).where(eq(taskComments.author, login));
    await tx.delete(shares).where(eq(shares.grantedBy, login));
    await tx.delete(users).where(eq(users.id, id));
  });
}
