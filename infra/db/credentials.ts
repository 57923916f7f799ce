import { createHash, randomBytes } from "node:crypto";
import { and, desc, eq, gt, inArray, lt, or } from "drizzle-orm";
import type { Db } from "./database.ts";
import { only } from "./database.ts";
import { before, type PageRequest, pageOf } from "./lists/page.ts";
import { type User, users } from "./schema/accounts.ts";
import { sessions, signInLinks, type Token, tokens } from "./schema/credentials.ts";

const HOUR_MS = 3_600_000;
export const SESSION_MS = 30 * 24 * HOUR_MS;
const LINK_MS = 24 * HOUR_MS;

const newSecret = () => randomBytes(32).toString("base64url");
/** A slow hash would add nothing to 256 random bits. */
const hashOf = (secret: string) => createHash("sha256").update(secret).digest("hex");

export async function addToken(db: Db, given: Pick<Token, "userId" | "name" | "scopes" | "parentId" | "adminId">) {
  const secret = `assay_${newSecret()}`;
  const values = { ...given, hash: hashOf(secret) };
  return { token: only(await db.insert(tokens).values(values).returning()), secret };
}

export async function findToken(db: Db, secret: string): Promise<{ token: Token; user: User } | undefined> {
  const [row] = await db
    .select({ token: tokens, user: users })
    .from(tokens)
    .innerJoin(users, eq(users.id, tokens.userId))
    .where(eq(tokens.hash, hashOf(secret)));
  return row;
}

export function pageOfTokens(db: Db, userId: string, page: PageRequest<number>) {
  const query = db
    .select()
    .from(tokens)
    .where(and(eq(tokens.userId, userId), before(tokens.position, page)))
    .orderBy(desc(tokens.position));
  return pageOf(query, page, (token) => token.position);
}

/** The tokens of all the agents that someone made, newest first. */
export function listTokensOfAgents(db: Db, creatorId: string) {
  return db
    .select({ login: users.login, token: tokens })
    .from(tokens)
    .innerJoin(users, eq(users.id, tokens.userId))
    .where(eq(users.creatorId, creatorId))
    .orderBy(desc(tokens.position));
}

/** The tokens that it made go with it, and theirs. */
export async function removeToken(db: Db, userId: string, id: string): Promise<Token | undefined> {
  const [removed] = await db
    .delete(tokens)
    .where(and(eq(tokens.userId, userId), eq(tokens.id, id)))
    .returning();
  return removed;
}

async function addExpiring(db: Db, table: typeof sessions | typeof signInLinks, userId: string, lifeMs: number) {
  const secret = newSecret();
  await db.delete(table).where(lt(table.expiresAt, new Date()));
  await db.insert(table).values({ hash: hashOf(secret), userId, expiresAt: new Date(Date.now() + lifeMs) });
  return secret;
}

export async function addSignInLink(db: Db, publicUrl: string, userId: string): Promise<string> {
  return `${publicUrl}/login?token=${await addExpiring(db, signInLinks, userId, LINK_MS)}`;
}

export function addSession(db: Db, userId: string): Promise<string> {
  return addExpiring(db, sessions, userId, SESSION_MS);
}

/** Uses a link up, and returns the id of the user whom it was for. */
export async function takeSignInLink(db: Db, secret: string): Promise<string | undefined> {
  const [link] = await db
    .delete(signInLinks)
    .where(and(eq(signInLinks.hash, hashOf(secret)), gt(signInLinks.expiresAt, new Date())))
    .returning();
  return link?.userId;
}

export async function findSessionUser(db: Db, secret: string): Promise<User | undefined> {
  const [row] = await db
    .select({ user: users })
    .from(sessions)
    .innerJoin(users, eq(users.id, sessions.userId))
    .where(and(eq(sessions.hash, hashOf(secret)), gt(sessions.expiresAt, new Date())));
  return row?.user;
}

export async function removeSession(db: Db, secret: string): Promise<void> {
  await db.delete(sessions).where(eq(sessions.hash, hashOf(secret)));
}

/** Every secret that a person holds: sessions, links, their tokens, their agents', and those that they made as an admin. */
export async function removeCredentials(db: Db, userId: string): Promise<void> {
  const theirAgents = db.select({ id: users.id }).from(users).where(eq(users.creatorId, userId));
  await db.delete(signInLinks).where(eq(signInLinks.userId, userId));
  await db.delete(sessions).where(eq(sessions.userId, userId));
  await db
    .delete(tokens)
    .where(or(eq(tokens.userId, userId), eq(tokens.adminId, userId), inArray(tokens.userId, theirAgents)));
}
