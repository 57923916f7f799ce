import { and, eq, isNull, sql } from "drizzle-orm";
import { storable } from "../../domain/markdown/characters.ts";
import { DEFAULT_AGENT } from "../../domain/settings.ts";
import type { Db } from "./database.ts";
import { only } from "./database.ts";
import { recordEvent } from "./events.ts";
import { type User, users } from "./schema/accounts.ts";

export async function findUser(db: Db, login: string): Promise<User | undefined> {
  const [user] = await db
    .select()
    .from(users)
    .where(sql`lower(${users.login}) = lower(${storable(login)})`);
  return user;
}

export async function findUserById(db: Db, id: string): Promise<User | undefined> {
  const [user] = await db.select().from(users).where(eq(users.id, id));
  return user;
}

export async function getUser(db: Db, id: string): Promise<User> {
  return only(await db.select().from(users).where(eq(users.id, id)));
}

type NewUser = typeof users.$inferInsert;

/** Undefined when the login is taken. */
export async function addUser(db: Db, values: NewUser): Promise<User | undefined> {
  const [user] = await db.insert(users).values(values).onConflictDoNothing().returning();
  return user;
}

/** An unknown login becomes a person, except for the default agent's. */
export async function ensureUser(db: Db, login: string): Promise<User> {
  const isAgent = login.toLowerCase() === DEFAULT_AGENT;
  const values: NewUser = isAgent ? { login: DEFAULT_AGENT, kind: "agent", name: "Assay" } : { login, kind: "person" };
  return (await findUser(db, login)) ?? (await addUser(db, values)) ?? ensureUser(db, login);
}

export async function updateUser(
  db: Db,
  id: string,
  values: Partial<Omit<User, "id" | "login" | "kind">>,
): Promise<User> {
  return only(await db.update(users).set(values).where(eq(users.id, id)).returning());
}

export async function findFirstAdmin(db: Db): Promise<User | undefined> {
  const [user] = await db
    .select()
    .from(users)
    .where(and(eq(users.isAdmin, true), isNull(users.disabledAt)))
    .orderBy(users.createdAt)
    .limit(1);
  return user;
}

/** Records in the audit log that someone was promoted, demoted, disabled or enabled, if they were. */
export async function recordUserChange(db: Db, actor: string | null, before: User, after: User): Promise<void> {
  const valuesOf = (user: User) => ({
    ...(before.isAdmin !== after.isAdmin && { is_admin: user.isAdmin }),
    ...(!before.disabledAt !== !after.disabledAt && { disabled: user.disabledAt !== null }),
  });
  const change = { before: valuesOf(before), after: valuesOf(after) };
  if (Object.keys(change.after).length > 0)
    await recordEvent(db, { actor, action: "user.changed", target: after.login, ...change });
}
