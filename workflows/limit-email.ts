import type { limitEmailWorkflow } from "./contracts.ts";
import { stepsFor } from "./support/steps.ts";

/** Tells a repository's payer that a daily limit was reached. */
export const limitEmail: typeof limitEmailWorkflow = async (notice) => {
  const steps = stepsFor();
  const messageId = await steps.recordLimitEmail(notice);
  if (messageId) await steps.sendEmail(messageId);
};
