import { setImmediate } from "node:timers/promises";
import { SecretWatch } from "../../domain/analyzers/secret-watch.ts";
import { layerKey } from "../../domain/environment/key.ts";
import { explainMissingPrograms } from "../../domain/environment/toolchains.ts";
import type { LayerOrder, SetUpProblem } from "../../domain/environment/types.ts";
import { messageOf } from "../../domain/errors.ts";
import { capOutput } from "../../domain/evidence/output.ts";
import { secondsFor } from "../../domain/evidence/time-limits.ts";
import { shorten } from "../../domain/markdown/characters.ts";
import { shortSha } from "../../domain/wording.ts";
import { knownSecrets } from "../../infra/db/run-data.ts";
import type { RunScope } from "../../infra/db/runs.ts";
import type { HeldLayer } from "../../infra/environments/layer-store.ts";
import { isRemoteOutage } from "../../infra/git/remote.ts";
import { type Dependencies, openTranscript } from "../support/dependencies.ts";
import { runSetUp } from "./run-set-up.ts";

/** Added to a set-up's own limit, for its checkout and for storing what it made. */
const WAIT_MARGIN_SECONDS = 300;

const failed = (reason: string): HeldLayer => ({ problem: { reason, log: "" }, release() {} });

/**
 * Takes a layer from this machine's store, or sets it up, and tells the transcript of any work.
 * Whatever goes wrong is a problem and not an error, except a cancellation or an outage of the git remote.
 */
export async function holdLayer(
  deps: Dependencies,
  scope: RunScope,
  { order, path }: { order: LayerOrder; path: string[] },
  signal: AbortSignal,
): Promise<HeldLayer & { isCached: boolean }> {
  const transcript = openTranscript(deps, scope.run.id);
  const startedAt = performance.now();
  const waitSeconds = 2 * secondsFor.setUp(scope.run.config.seconds) + WAIT_MARGIN_SECONDS;
  const patience = AbortSignal.timeout(waitSeconds * 1000);
  let isCached = true;
  const announce = (doing: string) => {
    isCached = false;
    transcript.write("system", `${doing} the environment of ${shortSha(order.commit)}\n`);
  };

  async function hold(): Promise<HeldLayer> {
    const versions = await deps.jail.toolchainVersions(order.toolchains);
    const missing = explainMissingPrograms(order.programs, versions);
    if (missing) return failed(missing);
    return deps.layerStore.hold({
      key: layerKey(order, versions),
      signal: AbortSignal.any([signal, patience]),
      onWait: () => announce("Waiting for another run to set up"),
      make(folder) {
        announce("Setting up");
        return runSetUp(deps, scope, order, { folder, path, signal });
      },
    });
  }

  try {
    const held = await hold().catch((err) => {
      signal.throwIfAborted();
      if (isRemoteOutage(err)) throw err;
      if (patience.aborted) return failed(`Another run's set-up did not end within ${waitSeconds} seconds.`);
      deps.log.warn({ err, runId: scope.run.id }, "A set-up could not run");
      return failed(`The set-up could not run: ${shorten(messageOf(err), 600)}`);
    });
    const took = `${((performance.now() - startedAt) / 1000).toFixed(1)} s`;
    if ("layer" in held) {
      if (!isCached) transcript.write("system", `The environment is ready after ${took}\n`);
      return { ...held, isCached };
    }
    held.release();
    const problem = await redacted(deps, scope, held.problem);
    if (problem.log) transcript.write("stderr", `${problem.log}\n`);
    transcript.write("system", `No environment after ${took}. ${problem.reason}\n`);
    return { problem, isCached: false, release() {} };
  } finally {
    await transcript.flush();
  }
}

async function redacted(
  { db }: Dependencies,
  { task }: RunScope,
  { reason, log }: SetUpProblem,
): Promise<SetUpProblem> {
  const secrets = new SecretWatch(await knownSecrets(db, task), setImmediate);
  await secrets.learn(`${log}\n${reason}`);
  return { reason: secrets.redact(reason), log: capOutput(await secrets.redactInTurns(log)) };
}
