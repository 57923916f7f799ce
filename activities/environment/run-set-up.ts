import { SET_UP_SECONDS } from "../../domain/environment/recipes/if-time-allows.ts";
import { withoutMirrorPaths } from "../../domain/environment/registries.ts";
import type { LayerOrder, SetUpProblem } from "../../domain/environment/types.ts";
import { cleanOutput } from "../../domain/evidence/output.ts";
import { secondsFor } from "../../domain/evidence/time-limits.ts";
import type { RunScope } from "../../infra/db/runs.ts";
import { DEFAULT_JAIL_LIMITS, type JailLimits, type JailStop } from "../../infra/jail/jail.ts";
import { type Dependencies, ensureMirror } from "../support/dependencies.ts";
import { cloneFor, readChange } from "../support/job-inputs.ts";

/** Several times what is shown, so that a secret which starts before the shown part is still recognised. */
const KEPT_LOG_CHARACTERS = 32_000;
const megabytes = (bytes: number) => `${Math.round(bytes / 2 ** 20).toLocaleString("en-US")} MB`;

const STOPS: Record<Exclude<JailStop, "aborted">, (limits: JailLimits) => string> = {
  time: ({ seconds }) => `took over ${seconds} seconds, its share of the run's time limit`,
  memory: ({ memoryBytes }) => `used over ${megabytes(memoryBytes)} of memory`,
  processes: ({ processes }) => `had over ${processes} processes and threads`,
  output: ({ outputBytes }) => `printed over ${megabytes(outputBytes)}`,
  disk: ({ diskBytes }) => `wrote over ${megabytes(diskBytes)}`,
};

/** Runs a set-up in a jail that reaches registries and no model, and fills `folder`. A problem's log is not yet redacted. */
export async function runSetUp(
  deps: Dependencies,
  scope: RunScope,
  { commit, script, toolchains, variables }: LayerOrder,
  { folder, path, signal }: { folder: string; path: string[]; signal: AbortSignal },
): Promise<SetUpProblem | null> {
  const mirror = await ensureMirror(deps, scope);
  const { config } = await readChange(mirror, scope);
  // The clone of a shared layer holds nothing of the change.
  const atCommit = { ...scope, run: { ...scope.run, headSha: commit } };
  const { checkout } = await cloneFor(deps, mirror, atCommit, { mergeBase: commit, config });
  const limits = { ...DEFAULT_JAIL_LIMITS, seconds: secondsFor.setUp(scope.run.config.seconds) };
  // Loaded late, since most runs need no set-up.
  const [{ openGateway }, { readRegistries }] = await Promise.all([
    import("../../infra/gateway/gateway.ts"),
    import("../../infra/gateway/read-registries.ts"),
  ]);
  let printed = "";
  const registries = readRegistries(process.env);
  const gateway = await openGateway(registries);
  const result = await deps.jail
    .run({
      ...gateway.spec,
      checkout,
      command: script,
      environment: { toolchains, variables, path },
      env: { [SET_UP_SECONDS]: String(limits.seconds) },
      keepLayerIn: folder,
      limits,
      signal,
      onOutput(_stream, text) {
        printed = (printed + text).slice(-KEPT_LOG_CHARACTERS);
      },
    })
    .finally(gateway.close);
  signal.throwIfAborted();
  const output = cleanOutput([printed.trimEnd(), gateway.refused()].filter(Boolean).join("\n"));
  const log = withoutMirrorPaths(output, registries.list);
  if (result.end === "exited")
    return result.code === 0 ? null : { reason: `The set-up failed with exit status ${result.code}.`, log };
  if (result.reason === "aborted") throw new Error("The set-up's jail was aborted");
  return { reason: `The set-up was stopped: it ${STOPS[result.reason](limits)}.`, log };
}
