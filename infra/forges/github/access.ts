import { z } from "zod";
import { PERMISSIONS, type Permission } from "../../../domain/access.ts";
import { nullIfNotFound } from "../errors.ts";
import type { InstalledRepo } from "./app.ts";
import { Id } from "./shapes.ts";

const Grant = z.object({ permission: z.string(), user: z.object({ id: Id }).nullish() });

/** GitHub reports maintain as write, and triage as read. With `id`, a login that has passed to someone else has none. */
export async function permissionOf(repo: InstalledRepo, username: string, id?: string): Promise<Permission | null> {
  const route = "GET /repos/{owner}/{repo}/collaborators/{username}/permission";
  const grant = await repo.client({ metadata: "read" }).get(route, { username }, Grant).catch(nullIfNotFound);
  if (id !== undefined && grant?.user?.id !== id) return null;
  return PERMISSIONS.find((permission) => permission === grant?.permission) ?? null;
}

export async function isProtected(repo: InstalledRepo, branch: string): Promise<boolean> {
  const route = "GET /repos/{owner}/{repo}/branches/{branch}";
  const Branch = z.object({ protected: z.boolean() });
  const found = await repo.client({ contents: "read" }).get(route, { branch }, Branch).catch(nullIfNotFound);
  return found?.protected ?? false;
}
