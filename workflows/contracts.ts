import { defineQuery, defineSignal, defineUpdate } from "@temporalio/workflow";
import type { Provider } from "../domain/providers.ts";
import type {
  AdmissionDecision,
  AdmissionRequest,
  DayTotals,
  Draw,
  DrawDecision,
  Hold,
  QuotaDenial,
  Waiter,
} from "../domain/quota/types.ts";
import type { Allowance, Usage } from "../domain/spend/budget.ts";

export const budgetQuery = defineQuery<{ limits: Allowance; spent: Usage; remaining: Allowance }>("budget");

export const admitUpdate = defineUpdate<AdmissionDecision, [AdmissionRequest]>("admit");
export const drawUpdate = defineUpdate<DrawDecision, [Draw]>("draw");
/** A jail gives back what it drew and does not need. */
export const holdSignal = defineSignal<[runId: string, hold: Hold]>("hold");
export const releaseSignal = defineSignal<[runId: string, usd: number | null]>("release");
export const withdrawSignal = defineSignal<[runId: string]>("withdraw");
/** The instance has refused a run that the repository admitted. */
export const overruledSignal = defineSignal<[runId: string, repositoryId: string, denial: QuotaDenial]>("overruled");
export const newDaySignal = defineSignal<[date: string]>("newDay");
export const limitsChangedSignal = defineSignal<[date: string]>("limitsChanged");
export const quotaQuery = defineQuery<DayTotals & { waiters: Waiter[] }>("quota");
/** Tells a pull request's workflow that its refused run may ask again. */
export const limitLiftedSignal = defineSignal("limitLifted");

export interface KeyRef {
  userId: string;
  provider: Provider;
}

export interface DeliveryRef {
  id: string;
  heartbeatSeconds: number;
}

export interface PullRef {
  pullId: string;
  heartbeatSeconds: number;
  quietMs: number;
  /** Lets a test force the workflow to continue as new. */
  mostEvents?: number;
}

/** Something about the pull request has changed. It carries nothing, so repeats and reordering do no harm. */
export const changedSignal = defineSignal("changed");
/** What a fix waits for, its turn or a decision, may have come. */
export const nudgeSignal = defineSignal("nudge");
