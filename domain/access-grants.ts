import { highest, PERMISSIONS, type Permission } from "./access.ts";

/** `none` lets a repository do without what the instance gives. */
export const GRANTED = [...PERMISSIONS, "none"] as const;

/** Access for everyone who can sign in, or for a group. */
export interface AccessGrant {
  /** Null for every repository. */
  repositoryId: string | null;
  /** Null for everyone. */
  group: string | null;
  permission: (typeof GRANTED)[number];
}

/** A repository's own grant replaces the instance's for the same group. With null, those of a repository that has none. */
export function grantsInForce(grants: AccessGrant[], repositoryId: string | null): AccessGrant[] {
  const own = grants.filter((grant) => grant.repositoryId === repositoryId);
  const replaced = new Set(own.map(({ group }) => group));
  return [...own, ...grants.filter((grant) => grant.repositoryId === null && !replaced.has(grant.group))];
}

/** None names an agent. */
export function grantsNaming(
  user: { kind: "person" | "agent"; groups: string[] },
  grants: AccessGrant[],
): AccessGrant[] {
  return grants.filter(({ group }) => user.kind === "person" && (group === null || user.groups.includes(group)));
}

/** `grants` are those that name one person. */
export function grantedPermission(grants: AccessGrant[], repositoryId: string | null): Permission | null {
  return highest(
    grantsInForce(grants, repositoryId).map(({ permission }) => (permission === "none" ? null : permission)),
  );
}
