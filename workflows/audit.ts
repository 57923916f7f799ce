import { CancellationScope } from "@temporalio/workflow";
import type { RunRef } from "../domain/review/run.ts";
import { endingOf } from "./support/ending.ts";
import { runAgentsInParallel } from "./support/parallel-agents.ts";
import { runAnalyzers } from "./support/run-agent.ts";
import { openBudget, spending } from "./support/run-budget.ts";
import { stepsFor } from "./support/steps.ts";

/** Asks each model about each part, on one budget, and makes one report. */
export async function audit(run: RunRef): Promise<void> {
  const steps = stepsFor(run);
  const budget = openBudget(run);
  const ending = await endingOf(() =>
    spending(steps, run, budget, async () => {
      const parts = await steps.recording.beginAudit(run.id);
      if (parts.length > 0) await runAnalyzers(steps, budget, run.id);
      return (await runAgentsInParallel(steps, budget, { runId: run.id, seconds: run.seconds, parts, reserve: 0 }))
        .ending;
    }),
  );
  await CancellationScope.nonCancellable(() => steps.recording.concludeAudit(run.id, ending, budget.spent));
}
