import { RUN_LIMITS } from "../domain/limits.ts";
import { openJail } from "../infra/jail/open-jail.ts";
import { checkModel } from "../worker/check-model.ts";
import { modelAccess } from "./local/model-access.ts";
import type { ReviewOptions } from "./local/options.ts";

export type ModelChoice = Pick<ReviewOptions, "provider" | "model" | "effort">;

/** A server may turn several requests down for their form, and a local one may have to load its model first. */
const LIMITS = { maxRequests: 12, maxTokens: RUN_LIMITS.tokens.default, timeout: 120 };

/** Checks the model that `assay review` would use with the same flags and environment. */
export async function doctorModel(choice: ModelChoice, env: NodeJS.ProcessEnv, progress: (line: string) => void) {
  const { config, upstreams } = await modelAccess({ ...choice, ...LIMITS, runtime: "builtin" }, env);
  return checkModel(config, upstreams, await openJail(progress), progress);
}
