import type { Verdict } from "../check.ts";
import type { EventAction, EventValues } from "../events.ts";
import type { FixOrder } from "../fix/order.ts";
import type { Failure, RunState } from "../run.ts";
import { shortSha } from "../wording.ts";

/** One thing that happened to a pull request. */
export interface TimelineEntry {
  at: Date;
  /** Null where Assay acted by itself, or does not know who did, as with a push. */
  actor: string | null;
  action: string;
  /** Plain text. With an actor it follows their login, and otherwise it stands alone. */
  text: string;
  /** A person's own words. */
  reason?: string | null;
  commit?: string;
  finding?: string;
  task?: number;
  conclusion?: Verdict["conclusion"];
}

export interface TimelineEvent {
  at: Date;
  actor: string | null;
  action: EventAction;
  before: EventValues | null;
  after: EventValues | null;
}

export interface TimelineRun {
  task: number;
  state: RunState;
  requestedBy: string | null;
  headSha: string;
  /** Null for a review. */
  fix: FixOrder | null;
  instructions: string | null;
  commitSha: string | null;
  failure: Failure | null;
  verdict: Verdict | null;
  createdAt: Date;
  endedAt: Date | null;
}

type Told = Omit<TimelineEntry, "at" | "actor">;

/** Oldest first. Of things that happened at once, a review comes before what it brought about. */
export function timelineOf(
  pull: { author: string; createdAt: Date },
  runs: TimelineRun[],
  events: TimelineEvent[],
): TimelineEntry[] {
  const opened = { at: pull.createdAt, actor: pull.author, action: "pull.opened", text: "opened the pull request" };
  const told = events.flatMap((event) => tell(event).map((entry) => ({ at: event.at, actor: event.actor, ...entry })));
  return [opened, ...runs.flatMap(runEntries), ...told].sort((a, b) => a.at.getTime() - b.at.getTime());
}

function runEntries(run: TimelineRun): TimelineEntry[] {
  const { task, fix, requestedBy: actor, endedAt } = run;
  const subject = fix ? `a fix${fix.findings.length > 0 ? ` of ${fix.findings.join(", ")}` : ""}` : "a review";
  const started = {
    at: run.createdAt,
    actor,
    action: fix ? "fix.started" : "review.requested",
    text: actor ? `asked for ${subject}` : `Autofix started ${subject}`,
    reason: fix ? fix.instructions : run.instructions,
    commit: run.headSha,
    task,
  };
  const ended = endedAt && { at: endedAt, actor: null, task, ...(fix ? fixEnd(run) : reviewEnd(run)) };
  return [...(actor || fix ? [started] : []), ...(ended ? [ended] : [])];
}

function reviewEnd({ headSha, verdict, failure, state }: TimelineRun): Told {
  const title = verdict?.title ?? failure?.title;
  const sha = shortSha(headSha);
  const text = verdict || state === "ready" ? `Reviewed ${sha}` : `The review of ${sha} gave no verdict`;
  const conclusion = state === "failed" ? "failure" : (verdict?.conclusion ?? null);
  return { action: "review.ended", text: title ? `${text}: ${title}` : text, commit: headSha, conclusion };
}

function fixEnd({ state, commitSha, fix, failure }: TimelineRun): Told {
  const action = "fix.ended";
  if (state === "failed") return { action, text: `The fix failed: ${failure?.message}`, conclusion: "failure" };
  if (state === "cancelled") return { action, text: `The fix was not pushed: ${failure?.message}` };
  if (!commitSha) return { action, text: "The fix changed nothing" };
  const text = `The fix was pushed as ${shortSha(commitSha)}${fix?.pullNumber ? `, in pull request #${fix.pullNumber}` : ""}`;
  return { action, text, commit: commitSha, conclusion: "success" };
}

function tell(event: TimelineEvent): Told[] {
  const { action, actor } = event;
  const values = { ...event.before, ...event.after };
  const textOf = (key: string) => (typeof values[key] === "string" ? values[key] : undefined);
  const [finding, commit, reason] = [textOf("finding"), textOf("commit"), textOf("reason")];
  const task = typeof values.task === "number" ? values.task : undefined;
  const sha = shortSha(commit ?? "");
  switch (action) {
    case "pull.changed":
      return changes(event);
    case "finding.dismissed":
      return [
        { action, text: `${event.before?.state === "dismissed" ? "also " : ""}dismissed ${finding}`, finding, reason },
      ];
    case "finding.reopened":
      return [{ action, text: `reopened ${finding}`, finding, reason }];
    case "finding.fixed":
      return [{ action, text: `${finding} was fixed in ${sha}`, finding, commit }];
    case "check.overridden":
      return [{ action, text: `overrode the check on ${sha}`, commit, reason }];
    case "check.override_ended":
      return [{ action, text: `${values.by}'s override on ${sha} ended because ${values.why}`, commit }];
    case "patch.approved": {
      const later = values.scope === "pull" ? ", and all later fixes" : "";
      const text = values.standing ? "had approved the patch in advance, unseen" : `approved the patch${later}`;
      return [{ action, text, task, reason: textOf("feedback") }];
    }
    case "patch.rejected":
      return [{ action, text: "rejected the patch", task, reason: textOf("feedback") }];
    case "standing_approval.withdrawn": {
      const approval = `${values.approved_by}'s approval of all later fixes`;
      return [{ action, text: actor ? `withdrew ${approval}` : `${approval} ended` }];
    }
    case "learning.deleted":
      // Only admins may read a learning, so its text stays out.
      return [{ action, text: `deleted ${finding ? `the learning from ${finding}` : "a learning"}`, finding }];
    default:
      return [];
  }
}

const STATE_CHANGES: Record<string, string> = { open: "reopened", closed: "closed", merged: "merged" };

/** One reading of the remote can bring several changes. */
function changes({ actor, before, after }: TimelineEvent): Told[] {
  const { head, base, title, body, draft, state } = after ?? {};
  const change = (action: string, done: string, what: string, more = ""): Told => ({
    action: `pull.${action}`,
    text: actor ? `${done} the ${what}${more}` : `The ${what} was ${done}${more}`,
  });
  const verb = STATE_CHANGES[String(state)];
  const told = [
    verb === "reopened" && change(verb, verb, "pull request"),
    // Whoever reopens or merges need not be who pushed.
    typeof head === "string" && {
      action: "pull.pushed",
      actor: null,
      text: `${shortSha(head)} was pushed`,
      commit: head,
    },
    base !== undefined && change("edited", "changed", "base", ` from ${before?.base} to ${base}`),
    title !== undefined && change("edited", "changed", "title", ` from “${before?.title}” to “${title}”`),
    body !== undefined && change("edited", "edited", "description"),
    draft !== undefined && change("edited", "marked", "pull request", draft ? " as a draft" : " as ready"),
    verb !== undefined && verb !== "reopened" && change(verb, verb, "pull request"),
  ];
  return told.filter((entry) => entry !== false);
}
