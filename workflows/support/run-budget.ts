import { CancellationScope, setHandler } from "@temporalio/workflow";
import type { RunRef } from "../../domain/review/run.ts";
import { Budget } from "../../domain/spend/budget.ts";
import { budgetQuery } from "../contracts.ts";
import type { Steps } from "./steps.ts";

export function openBudget(run: RunRef): Budget {
  const budget = new Budget(run.id, run.limits);
  setHandler(budgetQuery, () => ({ limits: budget.limits, spent: budget.spent, remaining: budget.remaining }));
  return budget;
}

/** Once `work` is over, however it ends, the quota learns what the run spent. */
export async function spending<T>(steps: Steps, run: RunRef, budget: Budget, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } finally {
    if (run.admitted)
      await CancellationScope.nonCancellable(() => steps.recording.releaseQuota(run.id, budget.spent.usd));
  }
}
