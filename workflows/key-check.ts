import { proxyActivities } from "@temporalio/workflow";
import type { Activities } from "../activities/types.ts";
import type { KeyRef } from "./contracts.ts";

const { checkStoredKey } = proxyActivities<Activities>({ startToCloseTimeout: "10s", retry: { maximumAttempts: 1 } });

/** Only workers are sure to know a provider's address. From the API, a gateway's key could go to the default one. */
export function keyCheck(ref: KeyRef) {
  return checkStoredKey(ref);
}
