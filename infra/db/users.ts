import { and, eq, isNotNull, sql } from "drizzle-orm";
import { followGitHubAccess } from "../../app/access/github-access.ts";
import type { Services } from "../../app/services.ts";
import { agentPermission, type Permission } from "../../domain/access.ts";
import { storable } from "../../domain/markdown/characters.ts";
import { DEFAULT_AGENT } from "../../domain/settings.ts";
import { ForgeError } from "../forges/errors.ts";
import type { Db } from "./database.ts";
import { only } from "./only.ts";
import { type User, users } from "./schema/accounts.ts";
import { collaborators } from "./schema/repositories.ts";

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

export async function updateUser(db: Db, id: string, values: Partial<Pick<User, "email" | "isAdmin">>): Promise<User> {
  return only(await db.update(users).set(values).where(eq(users.id, id)).returning());
}

export async function findFirstAdmin(db: Db): Promise<User | undefined> {
  const [user] = await db.select().from(users).where(eq(users.isAdmin, true)).orderBy(users.createdAt).limit(1);
  return user;
}

export function isInstanceAdmin({ config }: Pick<Services, "config">, user: User): boolean {
  return user.kind === "person" && (user.isAdmin || config.admins.includes(user.login.toLowerCase()));
}

/** An instance admin is an admin of every repository. */
export async function permissionOn(services: Services, repositoryId: string, user: User): Promise<Permission | null> {
  if (isInstanceAdmin(services, user)) return "admin";
  await followGitHubAccess(services, user.id, repositoryId);
  const [row] = await services.db
    .select()
    .from(collaborators)
    .where(and(eq(collaborators.repositoryId, repositoryId), eq(collaborators.userId, user.id)));
  if (!row?.creatorPermission || !user.creatorId) return row?.permission ?? null;
  const creatorHas = await permissionOn(services, repositoryId, await getUser(services.db, user.creatorId));
  return agentPermission(row.permission, row.creatorPermission, creatorHas);
}

/** The repositories where an agent is listed, and its access has ended with its creator's. */
export async function lapsedRepositories(services: Services, agent: User): Promise<string[]> {
  const lapsed: string[] = [];
  const bound = and(eq(collaborators.userId, agent.id), isNotNull(collaborators.creatorPermission));
  for (const { repositoryId } of await services.db.select().from(collaborators).where(bound)) {
    const held = await permissionOn(services, repositoryId, agent).catch((error) =>
      error instanceof ForgeError ? null : Promise.reject(error),
    );
    if (!held) lapsed.push(repositoryId);
  }
  return lapsed;
}
