// How code outside a workflow starts it and talks to it. Every name in quotes is stored in histories, and must not change.
import {
  defineQuery,
  defineSignal,
  defineUpdate,
  getExternalWorkflowHandle,
  isCancellation,
  type SignalDefinition,
} from "@temporalio/workflow";
import type { Conclusion } from "../domain/check.ts";
import type { Provider } from "../domain/providers.ts";
import type { LedgerState } from "../domain/quota/ledger.ts";
import type {
  AdmissionDecision,
  AdmissionRequest,
  DayTotals,
  Draw,
  DrawDecision,
  Hold,
  LimitNotice,
  QuotaDenial,
  Waiter,
} from "../domain/quota/types.ts";
import type { RunRef } from "../domain/run.ts";
import type { Allowance, Usage } from "../domain/spend/budget.ts";
import type { CredentialRefusal } from "../domain/upstream/provider-failure.ts";

/**
 * A workflow's name, typed as its function. The SDK takes either, so it checks the arguments of a start, and the caller
 * loads no workflow code.
 */
function defineWorkflow<Input, Result = void>(name: string) {
  return name as unknown as (input: Input) => Promise<Result>;
}

export type RunWorkflow = (run: RunRef) => Promise<unknown>;
export const reviewWorkflow = defineWorkflow<RunRef, Conclusion | null>("review");
export const autofixWorkflow = defineWorkflow<RunRef>("autofix");
export const answerWorkflow = defineWorkflow<RunRef>("answer");
export const auditWorkflow = defineWorkflow<RunRef>("audit");
export const budgetQuery = defineQuery<{ limits: Allowance; spent: Usage; remaining: Allowance }>("budget");
/** What a fix waits for, its turn or a decision, may have come. */
export const nudgeSignal = defineSignal("nudge");

export const pullRequestWorkflow = defineWorkflow<{
  pullId: string;
  heartbeatSeconds: number;
  quietMs: number;
  /** Lets a test force the workflow to continue as new. */
  mostEvents?: number;
}>("pullRequest");
/** Something about the pull request has changed. It carries nothing, so repeats and reordering do no harm. */
export const changedSignal = defineSignal("changed");
/** Tells a pull request's workflow that its refused run may ask again. */
export const limitLiftedSignal = defineSignal("limitLifted");

interface QuotaInput {
  /** False for the instance, whose refusals are mailed by the repository that they hit. */
  sendsEmail: boolean;
  state?: LedgerState;
  eventsPerRun?: number;
}
export const quotaWorkflow = defineWorkflow<QuotaInput, never>("quota");
export const admitUpdate = defineUpdate<AdmissionDecision, [AdmissionRequest]>("admit");
export const drawUpdate = defineUpdate<DrawDecision, [Draw]>("draw");
/** A jail gives back what it drew and does not need. */
export const holdSignal = defineSignal<[runId: string, hold: Hold]>("hold");
export const releaseSignal = defineSignal<[runId: string, usd: number | null]>("release");
export const withdrawSignal = defineSignal<[runId: string, attempt?: number]>("withdraw");
/** The instance has refused a run that the repository admitted. */
export const overruledSignal =
  defineSignal<[runId: string, repositoryId: string, denial: QuotaDenial, attempt?: number]>("overruled");
export const newDaySignal = defineSignal<[date: string]>("newDay");
export const limitsChangedSignal = defineSignal<[date: string]>("limitsChanged");
export const quotaQuery = defineQuery<DayTotals & { waiters: Waiter[] }>("quota");

export const dailyResetWorkflow = defineWorkflow<{ repositoryId: string | null; quotaId: string }>("dailyReset");
export const limitEmailWorkflow = defineWorkflow<LimitNotice>("limitEmail");
export const deliveryWorkflow = defineWorkflow<{ id: string; heartbeatSeconds: number }>("delivery");
export const sweepWorkflow = defineWorkflow<{ heartbeatSeconds: number }>("sweep");

export interface KeyRef {
  /** Null for the company's key. */
  userId: string | null;
  provider: Provider;
}
export const keyCheckWorkflow = defineWorkflow<KeyRef, CredentialRefusal | null>("keyCheck");

/** Signals one workflow from another. Temporal retries it, and fails it only when the receiver is not running. */
export async function signalIfRunning<Args extends unknown[]>(
  workflowId: string,
  signal: SignalDefinition<Args>,
  ...args: Args
): Promise<void> {
  try {
    await getExternalWorkflowHandle(workflowId).signal(signal, ...args);
  } catch (error) {
    if (isCancellation(error)) throw error;
  }
}
