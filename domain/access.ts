export const PERMISSIONS = ["read", "write", "admin"] as const;
export type Permission = (typeof PERMISSIONS)[number];

export function allows(held: Permission | null, needed: Permission): boolean {
  return held !== null && PERMISSIONS.indexOf(held) >= PERMISSIONS.indexOf(needed);
}

/** What someone may do on one task. Each level includes those below it. */
export const TASK_LEVELS = { read: 1, edit: 2, manage: 3 } as const;
