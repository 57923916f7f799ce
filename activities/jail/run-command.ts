import { cancellationSignal } from "@temporalio/activity";
import type { SecretWatch } from "../../domain/analyzers/secret-watch.ts";
import type { JailOutcome } from "../../domain/review/outcome.ts";
import { DEFAULT_JAIL_LIMITS } from "../../infra/jail/jail.ts";
import type { Dependencies } from "../support/dependencies.ts";
import { stopFailure } from "./failures.ts";
import { jailOutput } from "./jail-output.ts";
import type { CommandJob, JailLaunch } from "./job.ts";

/** Runs a plain command. Its jail gets no prompt and no socket, so it needs no payer and can spend nothing. */
export async function runCommandJob(
  deps: Dependencies,
  job: CommandJob,
  { runId, seconds }: JailLaunch,
  secrets: SecretWatch,
): Promise<JailOutcome> {
  const signal = cancellationSignal();
  const output = jailOutput(deps, runId, secrets);
  const result = await deps.jail
    .run({
      ...job,
      limits: { ...DEFAULT_JAIL_LIMITS, seconds },
      signal,
      onOutput(stream, text) {
        if (stream === "stderr" || job.isProse) output.write(stream, text);
      },
    })
    .finally(output.flush);
  signal.throwIfAborted();
  if (result.end === "stopped") return { failure: stopFailure("command", result.reason, seconds) };
  return job.read(await output.exitOf(result, job));
}
