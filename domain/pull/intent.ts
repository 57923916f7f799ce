import type { FixCommand } from "../commands/command.ts";
import type { Thread } from "../commands/thread.ts";
import { Problem, type ProblemStatus } from "../errors.ts";
import type { FixOrder } from "../fix/order.ts";
import type { LimitKind } from "../quota/types.ts";

/** The longest instructions for a review, in characters. */
export const MAX_REVIEW_INSTRUCTIONS = 4000;

/** What a writer asked the agent. */
export interface Question {
  text: string;
  /** The finding in whose thread it was asked. */
  finding?: string;
  /** The stored comment that the answer goes under. Without one, the answer is the reply to its command. */
  commentId?: string;
  thread?: Thread;
  /** Markdown of Assay's own that ends the answer. */
  offer?: string;
}

type FixIntent = { kind: "fix"; taskId?: string } & Partial<
  Omit<FixOrder, "needsApproval" | "isBranchProtected" | "pullNumber">
>;

/** A person's request for a run. An incremental review builds on the last. With `taskId`, a fix continues that task. */
export type RunIntent =
  { kind: "review"; incremental?: boolean; instructions?: string } | ({ kind: "answer" } & Question) | FixIntent;

/** What a `fix` command means where it was written. `inThread` is the id of that thread's finding. */
export function fixIntentOf(command: FixCommand, inThread: string | undefined, thread: Thread | undefined): FixIntent {
  const { findings, about, instructions, inNewPull } = command;
  const fix = { kind: "fix", instructions, thread, delivery: inNewPull ? "pull_request" : undefined } as const;
  if (findings.length > 0) return { ...fix, findings };
  if (about === "all") return fix;
  if (inThread) return { ...fix, findings: [inThread] };
  if (about === "other") return { ...fix, findings: [] };
  if (about !== "this" || !thread?.place) return fix;
  return { ...fix, findings: [], instructions: instructions ?? "Fix what the thread is about." };
}

export interface Started {
  taskNumber: number;
  runNumber: number;
}

/** Why a run was not started. */
export interface RunDenial {
  status: ProblemStatus;
  code: string;
  /** The check's title. */
  title: string;
  message: string;
  limit?: LimitKind;
  /** ISO 8601. */
  liftsAt?: string;
  /** Set when the run only waits for its turn. */
  isQueued?: boolean;
}

export type IntentAnswer = { started: Started } | { denied: RunDenial };

export function problemOf({ status, code, message, liftsAt }: RunDenial): Problem {
  const seconds = liftsAt && Math.max(1, Math.ceil((Date.parse(liftsAt) - Date.now()) / 1000));
  return new Problem(status, code, message, liftsAt ? { retry_after: seconds, lifts_at: liftsAt } : undefined);
}
