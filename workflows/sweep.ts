import { ActivityFailure, isCancellation, patched } from "@temporalio/workflow";
import type { RunRef } from "../domain/review/run.ts";
import { stepsFor } from "./support/steps.ts";

/** Catches up on whatever no event told us of. */
export async function sweep(ref: Pick<RunRef, "heartbeatSeconds">): Promise<void> {
  const { trying } = stepsFor(ref);
  await trying.resendSignals().catch(goOn);
  await trying.restartDeliveries().catch(goOn);
  await Promise.all([trying.syncRepositories().catch(goOn), trying.catchUpOnForges().catch(goOn)]);
  for (const runId of (await trying.listAbandonedRuns().catch(goOn)) ?? [])
    await trying.concludeAbandoned(runId).catch(goOn);
  await trying.removeOldData();
}

/** A step that fails has logged why, and the next sweep repeats it. */
function goOn(error: unknown): undefined {
  if (isCancellation(error) || !(error instanceof ActivityFailure) || !patched("sweep-goes-on")) throw error;
}
