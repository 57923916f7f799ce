import { CancellationScope, condition, setHandler } from "@temporalio/workflow";
import type { RunRef } from "../domain/review/run.ts";
import { nudgeSignal } from "./contracts.ts";
import { endingOf } from "./support/ending.ts";
import { waitingOutOutages } from "./support/outages.ts";
import { runAgent } from "./support/run-agent.ts";
import { openBudget, spending } from "./support/run-budget.ts";
import { stepsFor } from "./support/steps.ts";

const LOOK_EVERY_MS = 3_600_000;
/** A follow-up holds its reservation while it waits for its turn, so it must not wait for long. */
const LONGEST_WAIT_MS = 24 * LOOK_EVERY_MS;

export async function autofix(run: RunRef): Promise<void> {
  const steps = stepsFor(run);
  const budget = openBudget(run);
  let isNudged = false;
  setHandler(nudgeSignal, () => {
    isNudged = true;
  });

  /** The answer lies in the database, so one that came early, or whose signal was lost, is still found. */
  async function awaited<T>(look: () => Promise<T | "wait">, patienceMs = LONGEST_WAIT_MS): Promise<T | "wait"> {
    const deadline = Date.now() + patienceMs;
    for (;;) {
      isNudged = false;
      const answer = await look();
      if (answer !== "wait" || Date.now() >= deadline) return answer;
      await condition(() => isNudged, Math.min(LOOK_EVERY_MS, deadline - Date.now()));
    }
  }

  const ending = await endingOf(async () => {
    await spending(steps, run, budget, async () => {
      if ((await awaited(() => steps.recording.beginFix(run.id))) === "begun")
        await runAgent(steps, budget, { runId: run.id, part: "fix", seconds: run.seconds });
    });
    const deliver = () => CancellationScope.nonCancellable(() => steps.waiting.deliverFix(run.id));
    while ((await awaited(() => steps.recording.judgeFix(run.id), run.approvalMs)) === "deliver") {
      if ((await waitingOutOutages(steps, run.id, deliver)) !== "held") break;
    }
  });
  await CancellationScope.nonCancellable(() => steps.recording.concludeFix(run.id, ending, budget.spent));
}
