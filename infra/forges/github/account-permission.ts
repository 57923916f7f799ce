import { z } from "zod";
import { PERMISSIONS, type Permission } from "../../../domain/access.ts";
import { nullIfNotFound } from "../errors.ts";
import type { Installed } from "./app.ts";
import { Id } from "./shapes.ts";

const Grant = z.object({ permission: z.string(), user: z.object({ id: Id }).nullish() });

/** GitHub reports maintain as write, and triage as read. With `id`, a login that has passed to someone else has none. */
export async function permissionOf(on: Installed, username: string, id?: string): Promise<Permission | null> {
  const route = "GET /repos/{owner}/{repo}/collaborators/{username}/permission";
  const grant = await on.with({ metadata: "read" }).get(route, { username }, Grant).catch(nullIfNotFound);
  if (id !== undefined && grant?.user?.id !== id) return null;
  return PERMISSIONS.find((permission) => permission === grant?.permission) ?? null;
}
