import type { RunRef } from "../domain/review/run.ts";
import { stepsFor } from "./steps.ts";

/** Catches up on whatever no event told us of. */
export async function sweep(ref: Pick<RunRef, "heartbeatSeconds">): Promise<void> {
  const { trying } = stepsFor(ref);
  await trying.resendSignals();
  await trying.restartDeliveries();
  await Promise.all([trying.syncRepositories(), trying.catchUpOnForges()]);
  for (const runId of await trying.listAbandonedRuns()) await trying.concludeAbandoned(runId);
  await trying.removeOldData();
}
