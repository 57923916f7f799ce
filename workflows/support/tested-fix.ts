import { CancelledFailure } from "@temporalio/workflow";
import { endingOf } from "./ending.ts";
import { retryAfterOutages } from "./outages.ts";
import type { OpenRun } from "./run.ts";
import { runPart } from "./run-part.ts";

/** Has the agent write a patch, tests it, and gives the agent one more attempt if it fails. */
export async function writeTestedFix(run: OpenRun): Promise<void> {
  const { id, steps, budget } = run;
  let fault: string | null = null;

  /** A fault here must not lose a patch that was paid for, so the patch is held for a person instead. */
  async function unlessFaulted(work: () => Promise<void>): Promise<void> {
    const ending = await endingOf(work);
    if (ending.kind === "cancelled") throw new CancelledFailure("The run was cancelled");
    if (ending.kind === "faulted") fault = ending.message;
  }

  let tests = 0;
  await unlessFaulted(async () => {
    await retryAfterOutages(run, () => steps.setUpEnvironment(id));
    tests = await retryAfterOutages(run, () => steps.runBaseline(id));
  });
  const first = await runPart(run, { part: "draft", seconds: run.seconds });
  await unlessFaulted(async () => {
    const test = (attempt: number) => retryAfterOutages(run, () => steps.testFix(id, attempt));
    if (tests === 0 || !(await test(1)).hasFailed) return;
    const seconds = Math.floor(run.seconds - first.seconds);
    const { requests, tokens, usd } = budget.remaining;
    if (seconds < 1 || [requests, tokens, usd].includes(0)) return;
    await runPart(run, { part: "draft", attempt: 2, seconds });
    await test(2);
  });
  await steps.chooseFix(id, fault);
}
