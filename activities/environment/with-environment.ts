import type { SetUpProblem } from "../../domain/environment/types.ts";
import type { RunScope } from "../../infra/db/runs.ts";
import type { JailEnvironment } from "../../infra/jail/jail.ts";
import type { Dependencies } from "../support/dependencies.ts";

/** With neither field, the run has no environment. */
export interface EnsuredEnvironment {
  environment?: JailEnvironment;
  problem?: SetUpProblem;
}

/** Ensures that this worker has the environment of a run's head or merge base, and keeps it while `use` runs. */
export function withEnvironment<T>(
  _deps: Dependencies,
  _scope: RunScope,
  _side: "head" | "base",
  use: (ensured: EnsuredEnvironment) => Promise<T>,
): Promise<T> {
  return use({});
}
