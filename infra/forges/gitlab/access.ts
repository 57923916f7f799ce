import { z } from "zod";
import type { Permission } from "../../../domain/access.ts";
import { nullIfNotFound } from "../errors.ts";
import type { Project } from "./client.ts";
import { read, user } from "./shapes.ts";

/** Maintainer, Developer and Reporter. Lower roles cannot count on reading a private project's code. */
const MIN_ACCESS_LEVELS: [Permission, number][] = [
  ["admin", 40],
  ["write", 30],
  ["read", 20],
];

const member = z.object({ access_level: z.int(), state: z.string(), membership_state: z.string().optional() });
const branch = z.object({ commit: z.object({ id: z.string() }), protected: z.boolean(), can_push: z.boolean() });

async function findAccountId({ client }: Project, login: string) {
  const accounts = await read(z.array(user), client.Users.all({ username: login, page: 1 }));
  return accounts.find(({ username }) => username.toLowerCase() === login.toLowerCase())?.id;
}

/** The highest role from the project, the groups above it and the groups that it is shared with. */
export async function permissionOf(project: Project, login: string, accountId?: string): Promise<Permission | null> {
  const account = accountId ?? (await findAccountId(project, login));
  if (account === undefined) return null;
  const route = `${project.id}/members/all/${encodeURIComponent(account)}`;
  const inherited = project.client.ProjectMembers.requester.get(route).then(({ body }) => body);
  const found = await read(member, inherited).catch(nullIfNotFound);
  if (found?.state !== "active" || found.membership_state === "awaiting") return null;
  return MIN_ACCESS_LEVELS.find(([, level]) => found.access_level >= level)?.[0] ?? null;
}

export function findBranch({ client, id }: Project, name: string): Promise<z.infer<typeof branch> | null> {
  return read(branch, client.Branches.show(id, name)).catch(nullIfNotFound);
}

export async function isProtected(project: Project, name: string): Promise<boolean> {
  const found = await findBranch(project, name);
  return found !== null && (found.protected || !found.can_push);
}
