import { allows, type Permission } from "./access.ts";
import { Problem } from "./errors.ts";

export interface Actor {
  user: { kind: "person" | "agent" };
  via: "session" | "token";
  /** The upper bound on their permission in every repository: a token's scope, or admin for a browser session. */
  scope: Permission;
}

interface Rule {
  /** Completes "You may not …". */
  doing: string;
  permission: Permission;
  /** The token scope that is needed, where it differs from `permission`. */
  scope?: Permission;
  /** Limits the action to people, or further to people in a browser session. */
  only?: "person" | "session";
}

export const RULES = {
  read: { doing: "read this", permission: "read" },
  openPull: { doing: "open a pull request", permission: "read", scope: "write" },
  editPull: { doing: "edit someone else's pull request", permission: "write" },
  editOwnPull: { doing: "edit a pull request", permission: "read", scope: "write" },
  sync: { doing: "sync the repository", permission: "write" },
  cancel: { doing: "cancel a task", permission: "write" },
  ask: { doing: "ask for a review or a fix", permission: "write", only: "person" },
  audit: { doing: "ask for an audit", permission: "write", only: "person" },
  reply: { doing: "reply to a finding", permission: "write", only: "person" },
  dismiss: { doing: "dismiss or reopen a finding", permission: "write", only: "person" },
  decide: { doing: "decide on a fix", permission: "write", only: "person" },
  override: { doing: "override the check", permission: "admin", only: "person" },
  readLearnings: { doing: "list learnings", permission: "admin", scope: "read" },
  deleteLearning: { doing: "delete a learning", permission: "admin", only: "person" },
  removeRepository: { doing: "remove the repository", permission: "admin", only: "person" },
  manageCollaborators: { doing: "change collaborators", permission: "admin" },
  configure: { doing: "change review settings", permission: "admin", only: "person" },
} satisfies Record<string, Rule>;

/** Outside any repository, everyone holds write and an instance admin holds admin. */
export const INSTANCE_RULES = {
  revokeToken: { doing: "revoke a token", permission: "write" },
  manageKeys: { doing: "change model keys", permission: "write", only: "session" },
  manageAgents: { doing: "manage agent accounts", permission: "write", only: "person" },
  readPeople: { doing: "list people and their access", permission: "admin", scope: "read" },
  managePeople: { doing: "change people or their access", permission: "admin" },
  readConnections: { doing: "list connections", permission: "admin", scope: "read" },
  manageConnections: { doing: "change connections", permission: "admin" },
  createApp: { doing: "create a GitHub App", permission: "admin", only: "session" },
  addRepository: { doing: "add a repository", permission: "admin" },
  changeAddress: { doing: "change a repository's address", permission: "admin" },
  readUsage: { doing: "read the instance's usage", permission: "admin", scope: "read" },
  useTemporalUi: { doing: "use Temporal's web UI", permission: "admin", only: "session" },
  readEvents: { doing: "read the audit log", permission: "admin", scope: "read" },
  readDefaults: { doing: "read the instance's settings", permission: "admin", scope: "read" },
  configureDefaults: { doing: "change the instance's settings", permission: "admin", only: "person" },
  manageCompanyKeys: { doing: "change the company's model keys", permission: "admin", only: "session" },
  giveCompanyKey: { doing: "have the company's key pay", permission: "admin" },
} satisfies Record<string, Rule>;

/** The actions that sharing a task can allow. Any other action on a task needs access to its repository. */
export const LEVEL_RULES = {
  read: { doing: "read this", level: "read", scope: "read" },
  comment: { doing: "comment on this task", level: "edit", scope: "write" },
  listShares: { doing: "see whom this task is shared with", level: "manage", scope: "read" },
  share: { doing: "share this task", level: "manage", scope: "write" },
} as const;

export type Action = keyof typeof RULES;
export type LevelAction = keyof typeof LEVEL_RULES;

export const isLevelAction = (action: string): action is LevelAction => Object.hasOwn(LEVEL_RULES, action);

/** Throws a 403 that says what is missing. */
export function enforce(
  caller: Actor,
  held: Permission | null,
  rule: Rule,
  holders = `${rule.permission} access`,
): void {
  const { doing, permission, scope = permission, only } = rule;
  const refusal = (code: string, reason: string) => new Problem(403, code, `You may not ${doing}: ${reason}.`);
  if (only === "session" && caller.via !== "session")
    throw refusal("session_required", "that takes a browser session, not a token");
  if (only === "person" && caller.user.kind !== "person")
    throw refusal("person_required", "that takes a person, not an agent");
  if (!allows(held, permission)) throw refusal("forbidden", `that takes ${holders}`);
  if (!allows(caller.scope, scope)) throw refusal("insufficient_scope", `that takes a token with the ${scope} scope`);
}
