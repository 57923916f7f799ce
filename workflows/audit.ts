import { CancellationScope } from "@temporalio/workflow";
import type { RunRef } from "../domain/review/run.ts";
import { endingOf } from "./ending.ts";
import { runAnalyzers } from "./run-agent.ts";
import { openBudget, spending } from "./run-budget.ts";
import { sideBySide } from "./side-by-side.ts";
import { stepsFor } from "./steps.ts";

/** Asks each model about each part, on one budget, and makes one report. */
export async function audit(run: RunRef): Promise<void> {
  const steps = stepsFor(run);
  const budget = openBudget(run);
  const ending = await endingOf(() =>
    spending(steps, run, budget, async () => {
      const parts = await steps.recording.beginAudit(run.id);
      if (parts.length > 0) await runAnalyzers(steps, budget, run.id);
      return (await sideBySide(steps, budget, { runId: run.id, seconds: run.seconds, parts, reserve: 0 })).ending;
    }),
  );
  await CancellationScope.nonCancellable(() => steps.recording.concludeAudit(run.id, ending, budget.spent));
}
