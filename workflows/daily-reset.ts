import { type dailyResetWorkflow, newDaySignal, signalIfRunning } from "./contracts.ts";
import { stepsFor } from "./support/steps.ts";

/** Tells a quota that its day has changed. A Schedule starts it at local midnight. */
export const dailyReset: typeof dailyResetWorkflow = async ({ repositoryId, quotaId }) => {
  await signalIfRunning(quotaId, newDaySignal, await stepsFor().readLocalDate(repositoryId));
};
