import { CancellationScope, setHandler, type TemporalFailure } from "@temporalio/workflow";
import type { Activities } from "../../activities/types.ts";
import type { RunRef } from "../../domain/run.ts";
import { Budget } from "../../domain/spend/budget.ts";
import { budgetQuery } from "../contracts.ts";
import { stepsFor } from "./steps.ts";

/** What the workflow of a review, a fix, an answer or an audit holds while it runs. */
export interface OpenRun extends RunRef {
  steps: Activities;
  budget: Budget;
  /** The outages that the run has given up on, so that its later parts do not wait another hour. */
  expiredWaits: Map<string, TemporalFailure>;
}

export function openRun(ref: RunRef): OpenRun {
  const budget = new Budget(ref.id, ref.limits);
  setHandler(budgetQuery, () => ({ limits: budget.limits, spent: budget.spent, remaining: budget.remaining }));
  return { ...ref, steps: stepsFor(ref), budget, expiredWaits: new Map() };
}

/** Runs the steps that spend. However they end, the quota then learns what the run spent. */
export async function withQuotaRelease<T>(
  { id, admitted, steps, budget }: OpenRun,
  work: () => Promise<T>,
): Promise<T> {
  try {
    return await work();
  } finally {
    if (admitted) await CancellationScope.nonCancellable(() => steps.releaseQuota(id, budget.spent.usd));
  }
}
