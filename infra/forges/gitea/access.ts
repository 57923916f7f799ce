import { randomUUID } from "node:crypto";
import { z } from "zod";
import { allows, type Permission } from "../../../domain/access.ts";
import { nullIfNotFound } from "../errors.ts";
import type { Repo } from "./client.ts";
import { Id, User } from "./shapes.ts";

const RIGHTS: Record<string, Permission> = { owner: "admin", admin: "admin", write: "write", read: "read" };

const Branch = z.object({ protected: z.boolean() });
const Rights = z.object({ permission: z.string(), user: z.object({ id: Id }).nullish() });
const Team = z.object({ permission: z.string(), units_map: z.record(z.string(), z.string()).nullish() });
const Rule = z.object({ push_whitelist_usernames: z.array(z.string()).nullable() });

/** With `id`, a login that has passed to someone else has none. */
export async function permissionOf(repo: Repo, login: string, id?: string): Promise<Permission | null> {
  const permission = await readPermission(repo, login, id);
  if (permission !== "depends on the team") return permission;
  return (await mayPush(repo, login)) ? "write" : "read";
}

export async function mayStillWrite(repo: Repo, login: string): Promise<boolean> {
  const permission = await readPermission(repo, login);
  return permission === "depends on the team" || allows(permission, "write");
}

/** Gitea's answer leaves out the rights that a team has unit by unit, which is how any team below admin has them. */
async function readPermission(
  { client, path }: Repo,
  login: string,
  id?: string,
): Promise<Permission | null | "depends on the team"> {
  const route = `${path}/collaborators/${encodeURIComponent(login)}/permission`;
  const rights = await client.get(route, Rights).catch(nullIfNotFound);
  if (id !== undefined && rights?.user?.id !== id) return null;
  const own = RIGHTS[rights?.permission ?? "none"] ?? null;
  if (!rights || allows(own, "write")) return own;

  // Those who can be assigned are the writers, and the members of teams that can see pull requests.
  const assignable = await client.get(`${path}/assignees`, User.array());
  if (!assignable.some((user) => user.login.toLowerCase() === login.toLowerCase())) return own;
  const teams = (await client.get(`${path}/teams`, Team.array())).filter((team) => RIGHTS[team.permission] !== "admin");
  const writing = teams.filter(({ units_map }) => allows(RIGHTS[units_map?.["repo.code"] ?? "none"] ?? null, "write"));
  if (writing.length === 0) return "read";
  return writing.length === teams.length ? "write" : "depends on the team";
}

/**
 * Only a team's members and the organisation's owners may see who is in it. But Gitea drops from a protection rule's
 * pushers anyone who may not write code, so a short-lived rule for a branch that does not exist gives the answer.
 */
async function mayPush({ client, path }: Repo, login: string): Promise<boolean> {
  const rule_name = `assay-access-check-${randomUUID()}`;
  const pushers = { enable_push: true, enable_push_whitelist: true, push_whitelist_usernames: [login] };
  try {
    const rule = await client.call("POST", `${path}/branch_protections`, Rule, { rule_name, ...pushers });
    return Boolean(rule.push_whitelist_usernames?.length);
  } finally {
    await client.send("DELETE", `${path}/branch_protections/${rule_name}`).catch(nullIfNotFound);
  }
}

export async function isProtected({ client, path }: Repo, name: string): Promise<boolean> {
  const branch = await client.get(`${path}/branches/${encodeURIComponent(name)}`, Branch).catch(nullIfNotFound);
  return branch?.protected ?? false;
}
