import { CancellationScope } from "@temporalio/workflow";
import type { auditWorkflow } from "./contracts.ts";
import { endingOf } from "./support/ending.ts";
import { runAgentsInParallel } from "./support/parallel-agents.ts";
import { openRun, withQuotaRelease } from "./support/run.ts";
import { runAnalyzers } from "./support/run-part.ts";

/** Asks each model about each part of a repository, on one budget, and makes one report. */
export const audit: typeof auditWorkflow = async (ref) => {
  const run = openRun(ref);
  const { id, steps, budget } = run;
  const ending = await endingOf(() =>
    withQuotaRelease(run, async () => {
      const parts = await steps.beginAudit(id);
      if (parts.length > 0) await runAnalyzers(run);
      return (await runAgentsInParallel(run, parts)).ending;
    }),
  );
  await CancellationScope.nonCancellable(() => steps.concludeAudit(id, ending, budget.spent));
};
