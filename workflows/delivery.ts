import type { deliveryWorkflow } from "./contracts.ts";
import { stepsFor } from "./support/steps.ts";

/** Acts on one stored webhook delivery. If it fails, the sweep starts it again. */
export const delivery: typeof deliveryWorkflow = async (ref) => {
  await stepsFor(ref).actOnDelivery(ref.id);
};
