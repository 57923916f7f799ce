import { ActivityFailure, isCancellation, patched } from "@temporalio/workflow";
import type { sweepWorkflow } from "./contracts.ts";
import { stepsFor } from "./support/steps.ts";

/** Runs on a schedule, to make up for lost signals and webhooks, poll plain git remotes, and delete old data. */
export const sweep: typeof sweepWorkflow = async (ref) => {
  const steps = stepsFor(ref);
  await steps.resendSignals().catch(ignoreFailedStep);
  await steps.restartDeliveries().catch(ignoreFailedStep);
  await Promise.all([
    steps.syncRepositories().catch(ignoreFailedStep),
    steps.catchUpOnForges().catch(ignoreFailedStep),
  ]);
  for (const runId of (await steps.listAbandonedRuns().catch(ignoreFailedStep)) ?? [])
    await steps.concludeAbandoned(runId).catch(ignoreFailedStep);
  await steps.removeOldData();
};

/** A step that fails has logged why, and the next sweep repeats it. */
function ignoreFailedStep(error: unknown): undefined {
  if (isCancellation(error) || !(error instanceof ActivityFailure) || !patched("sweep-goes-on")) throw error;
}
