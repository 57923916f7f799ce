import { CancellationScope } from "@temporalio/workflow";
import type { RunRef } from "../domain/review/run.ts";
import { endingOf } from "./support/ending.ts";
import { runAgent } from "./support/run-agent.ts";
import { openBudget, spending } from "./support/run-budget.ts";
import { stepsFor } from "./support/steps.ts";

/** Answers one question in a finding's thread. */
export async function answer(run: RunRef): Promise<void> {
  const steps = stepsFor(run);
  const budget = openBudget(run);
  const ending = await endingOf(() =>
    spending(steps, run, budget, async () => {
      if (await steps.recording.beginAnswer(run.id))
        await runAgent(steps, budget, { runId: run.id, part: "answer", seconds: run.seconds });
    }),
  );
  await CancellationScope.nonCancellable(() => steps.recording.concludeAnswer(run.id, ending, budget.spent));
}
