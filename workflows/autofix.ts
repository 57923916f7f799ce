import { CancellationScope, condition, patched, setHandler } from "@temporalio/workflow";
import { type autofixWorkflow, nudgeSignal } from "./contracts.ts";
import { endingOf } from "./support/ending.ts";
import { retryAfterOutages } from "./support/outages.ts";
import { openRun, withQuotaRelease } from "./support/run.ts";
import { runPart } from "./support/run-part.ts";
import { writeTestedFix } from "./support/tested-fix.ts";

const POLL_EVERY_MS = 3_600_000;
/** A queued fix was admitted under the limits of its day, so it must not wait for long. */
const MAX_WAIT_MS = 24 * POLL_EVERY_MS;

/** Has an agent write a patch, tests it, waits for its approval if it needs one, and pushes it. */
export const autofix: typeof autofixWorkflow = async (ref) => {
  const run = openRun(ref);
  const { id, seconds, steps, budget } = run;
  let isNudged = false;
  setHandler(nudgeSignal, () => {
    isNudged = true;
  });

  /** Repeats a step while it says "wait". It reads the database, so a lost or early signal does no harm. */
  async function poll<T>(step: () => Promise<T | "wait">, maxWaitMs = MAX_WAIT_MS): Promise<T | "wait"> {
    const deadline = Date.now() + maxWaitMs;
    for (;;) {
      isNudged = false;
      const answer = await step();
      if (answer !== "wait" || Date.now() >= deadline) return answer;
      await condition(() => isNudged, Math.min(POLL_EVERY_MS, deadline - Date.now()));
    }
  }

  const ending = await endingOf(async () => {
    await withQuotaRelease(run, async () => {
      if ((await poll(() => steps.beginFix(id))) !== "begun") return;
      await (patched("tested-fixes") ? writeTestedFix(run) : runPart(run, { part: "fix", seconds }));
    });
    const deliver = () => CancellationScope.nonCancellable(() => steps.deliverFix(id));
    while ((await poll(() => steps.judgeFix(id), run.approvalMs)) === "deliver") {
      if ((await retryAfterOutages(run, deliver)) !== "held") break;
    }
  });
  await CancellationScope.nonCancellable(() => steps.concludeFix(id, ending, budget.spent));
};
