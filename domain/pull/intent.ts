import { Problem, type ProblemStatus } from "../errors.ts";
import type { FixOrder } from "../fix/order.ts";
import type { LimitKind } from "../quota/types.ts";

/** What a writer asked in a finding's thread. */
export interface Question {
  finding: string;
  /** The thread's first comment. */
  commentId: string;
  text: string;
}

/** A person's request for a run. An incremental review builds on the last. With `taskId`, a fix continues that task. */
export type RunIntent =
  | { kind: "review"; incremental?: boolean }
  | ({ kind: "answer" } & Question)
  | ({ kind: "fix"; taskId?: string } & Partial<Omit<FixOrder, "needsApproval">>);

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
