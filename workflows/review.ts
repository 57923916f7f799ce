import { CancellationScope } from "@temporalio/workflow";
import type { Conclusion } from "../domain/check.ts";
import type { Ending, RunRef } from "../domain/review/run.ts";
import type { Budget } from "../domain/spend/budget.ts";
import { endingOf } from "./support/ending.ts";
import { waitingOutOutages } from "./support/outages.ts";
import { runAgentsInParallel } from "./support/parallel-agents.ts";
import { runAgent, runAnalyzers } from "./support/run-agent.ts";
import { openBudget, spending } from "./support/run-budget.ts";
import { type Steps, stepsFor } from "./support/steps.ts";

export async function review(run: RunRef): Promise<Conclusion | null> {
  const steps = stepsFor(run);
  const budget = openBudget(run);
  const ending = await endingOf(() => spending(steps, run, budget, () => examine(steps, run, budget)));
  return CancellationScope.nonCancellable(() => steps.recording.postResult(run.id, ending, budget.spent));
}

async function examine(steps: Steps, { id: runId, seconds }: RunRef, budget: Budget): Promise<Ending> {
  const { parts, reserve, analyze, verify } = await waitingOutOutages(steps, runId, () =>
    steps.waiting.snapshotRules(runId),
  );
  if (analyze) await runAnalyzers(steps, budget, runId);
  const { findings, secondsLeft, ending } = await runAgentsInParallel(steps, budget, {
    runId,
    seconds,
    parts,
    reserve,
  });

  if (!verify || findings === 0 || secondsLeft < 1 || budget.remaining.requests === 0) return ending;
  // If it faults, the findings are posted as unverified.
  const verification = await endingOf(() => runAgent(steps, budget, { runId, part: "verify", seconds: secondsLeft }));
  return verification.kind === "cancelled" ? verification : ending;
}
