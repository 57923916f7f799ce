import type { keyCheckWorkflow } from "./contracts.ts";
import { stepsFor } from "./support/steps.ts";

/**
 * Tries a stored model key on a worker. Only workers are sure to know a provider's address: from the API, a gateway's key
 * could go to the default one.
 */
export const keyCheck: typeof keyCheckWorkflow = (ref) => stepsFor().checkStoredKey(ref);
