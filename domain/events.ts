/** What the audit log records. The names are stored, and programs filter by them. */
export const EVENT_ACTIONS = [
  "session.started",
  "session.refused",
  "user.changed",
  "agent.created",
  "token.created",
  "token.revoked",
  "model_key.saved",
  "model_key.removed",
  "master_key.rotated",
  "settings.changed",
  "access.changed",
  "share.changed",
  "connection.added",
  "connection.changed",
  "connection.removed",
  "repository.added",
  "repository.changed",
  "repository.removed",
  "pull.changed",
  "check.overridden",
  "check.override_ended",
  "finding.dismissed",
  "finding.reopened",
  "finding.fixed",
  "patch.approved",
  "patch.rejected",
  "standing_approval.withdrawn",
  "learning.deleted",
] as const;
export type EventAction = (typeof EVENT_ACTIONS)[number];

/** Stored for the timeline. They come with every push, so the audit log lists them only when asked. */
export const ROUTINE_ACTIONS: EventAction[] = ["pull.changed", "finding.fixed"];

/** The values that an event changed, under their public names. */
export type EventValues = Record<string, unknown>;

export interface NewEvent {
  /** A login. Null when Assay acted by itself, or when the command line on the server did. */
  actor: string | null;
  action: EventAction;
  /** `instance`, a login, `owner/repo`, `owner/repo#7` or a connection's address. */
  target: string;
  before?: EventValues | null;
  after?: EventValues | null;
}
