import { z } from "zod";

export const PERMISSIONS = ["read", "write", "admin"] as const;
export type Permission = (typeof PERMISSIONS)[number];

export function allows(held: Permission | null, needed: Permission): boolean {
  return held !== null && PERMISSIONS.indexOf(held) >= PERMISSIONS.indexOf(needed);
}

export function highest(held: (Permission | null | undefined)[]): Permission | null {
  return PERMISSIONS.findLast((permission) => held.includes(permission)) ?? null;
}

/** What someone may do on one task. Each level includes those below it. */
export const TASK_LEVELS = { read: 1, edit: 2, manage: 3 } as const;

/** Whether someone holds the manage level through the repository. */
export function managesTask(login: string, held: Permission | null, task: { createdBy: string | null }): boolean {
  return held === "admin" || (held === "write" && task.createdBy === login);
}

/** An agent's creator holds its tokens. So if the creator loses access, the agent is capped at what they have left. */
export function agentPermission(
  given: Permission,
  creatorHad: Permission | null,
  creatorHas: Permission | null,
): Permission | null {
  return !creatorHad || allows(creatorHas, creatorHad) || allows(creatorHas, given) ? given : creatorHas;
}

/** Wide enough for an email address, which is the login of a person who comes through a sign-in proxy. */
export const loginSchema = z
  .string()
  .max(254)
  .regex(/^\w[\w.+'=%@[\]-]*$/, "must be a name or an email address, in ASCII and without spaces");

/** Has no `@`, so that an agent cannot claim the email address of a person who has yet to sign in. */
export const agentLoginSchema = z
  .string()
  .max(64)
  .regex(/^\w[\w.-]*(\[bot\])?$/, "must be made of letters, digits, dots, dashes and underscores");

/** The admin account that is created on the first start, unless ASSAY_ADMINS names someone. */
export const FIRST_ADMIN = "admin";
