import { CancellationScope, CancelledFailure } from "@temporalio/workflow";
import { endingOf } from "./ending.ts";
import { retryAfterOutages } from "./outages.ts";
import type { OpenRun } from "./run.ts";

/** Runs a step that gathers evidence. After a fault the run goes on without its result. */
async function attempt<T>(run: OpenRun, step: () => Promise<T>): Promise<T | undefined> {
  let result: T | undefined;
  await endingOf(async () => {
    result = await retryAfterOutages(run, step);
  });
  if (CancellationScope.current().consideredCancelled) throw new CancelledFailure("The run was cancelled");
  return result;
}

/** Runs steps one after another, and starts none once they have together taken as long as the run's time limit. */
async function runInTime<T>(run: OpenRun, items: T[], step: (item: T) => Promise<{ seconds: number }>): Promise<void> {
  let seconds = 0;
  for (const item of items) {
    if (seconds >= run.seconds) return;
    seconds += (await attempt(run, () => step(item)))?.seconds ?? 0;
  }
}

const indexes = (length: number) => Array.from({ length }, (_, index) => index);

export async function setUpAndRunChecks(run: OpenRun): Promise<void> {
  const setUp = await attempt(run, () => run.steps.setUpEnvironment(run.id));
  await runInTime(run, indexes(setUp?.checks ?? 0), (index) => run.steps.runCheck(run.id, index));
}

export function rerunOpenProofs(run: OpenRun, findingNumbers: number[]): Promise<void> {
  return runInTime(run, findingNumbers, (number) => run.steps.runProof(run.id, `rerun/${number}`));
}

export function runNewProofs(run: OpenRun, count: number): Promise<void> {
  return runInTime(run, indexes(count), (index) => run.steps.runProof(run.id, `proof/${index}`));
}
