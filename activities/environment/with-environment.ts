import { cancellationSignal } from "@temporalio/activity";
import type { SetUpProblem, Side } from "../../domain/environment/types.ts";
import { findOutcome, saveFirstOutcome } from "../../infra/db/run-data.ts";
import type { RunScope } from "../../infra/db/runs.ts";
import type { JailEnvironment } from "../../infra/jail/jail.ts";
import type { Dependencies } from "../support/dependencies.ts";
import { holdLayer } from "./hold-layer.ts";

/** With neither field, the run has no environment. */
export interface EnsuredEnvironment {
  environment?: JailEnvironment;
  problem?: SetUpProblem;
}

/**
 * Ensures that this worker has the environment of a run's head or merge base, and keeps it while `use` runs.
 * It goes by what `setUpEnvironment` stored. A set-up that fails is not tried again for this run.
 */
export async function withEnvironment<T>(
  deps: Dependencies,
  scope: RunScope,
  side: Side,
  use: (ensured: EnsuredEnvironment) => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  const { db } = deps;
  const { id: runId, config } = scope.run;
  const stored = (config.environment ?? "off") === "off" ? undefined : await findOutcome(db, runId, "setup");
  if (!stored || !("setUp" in stored)) return use({});
  const { setUp, sides } = stored;
  // Where both sides have one layer, they also have one failure.
  const isAsHead = side === "head" || !sides?.base;
  if (isAsHead && setUp.problem) return use({ problem: setUp.problem });
  const planned = isAsHead ? sides?.head : sides?.base;
  if (!planned) return use({});
  const { order, ...environment } = planned;
  if (!order) return use({ environment });

  const part = isAsHead ? "setup/head" : "setup/base";
  const earlier = await findOutcome(db, runId, part);
  if (earlier && "setUpProblem" in earlier) return use({ problem: earlier.setUpProblem });
  const held = await holdLayer(deps, scope, { order, path: environment.path }, signal ?? cancellationSignal());
  try {
    if ("layer" in held) return await use({ environment: { ...environment, layer: held.layer } });
    await saveFirstOutcome(db, { runId, part, outcome: { setUpProblem: held.problem } });
    return await use({ problem: held.problem });
  } finally {
    held.release();
  }
}
