import type { DeliveryRef } from "./contracts.ts";
import { stepsFor } from "./support/steps.ts";

/** Acts on one stored webhook delivery. If it fails, the sweep starts it again. */
export async function delivery(ref: DeliveryRef): Promise<void> {
  await stepsFor(ref).patient.actOnDelivery(ref.id);
}
