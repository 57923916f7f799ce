import { setImmediate } from "node:timers/promises";
import { cancellationSignal } from "@temporalio/activity";
import { SecretWatch } from "../../domain/analyzers/secret-watch.ts";
import type { JailOutcome } from "../../domain/review/outcome.ts";
import type { Part } from "../../domain/review/run.ts";
import { outcomeWithoutSecrets } from "../../domain/review/without-secrets.ts";
import type { Grant } from "../../domain/spend/budget.ts";
import { knownSecrets } from "../../infra/db/known-secrets.ts";
import type { RunScope } from "../../infra/db/runs.ts";
import type { Dependencies } from "../support/dependencies.ts";
import type { Job } from "./job.ts";
import { jobFor } from "./jobs/registry.ts";
import { type JailEnd, outcomeOf } from "./outcome-of.ts";
import { runMetered } from "./run-metered.ts";

export interface JailLaunch {
  runId: string;
  part: Part;
  grant: Grant;
  seconds: number;
}

/** Runs one part of a run, and gives its outcome with no secret in it. */
export async function perform(
  deps: Dependencies,
  context: RunScope,
  { part, grant, seconds }: JailLaunch,
): Promise<JailOutcome> {
  const asked = await jobFor(deps, context, part);
  if (!("prompt" in asked)) return asked;
  const job = asked.cloneNote ? { ...asked, prompt: `${asked.prompt}\n\n${asked.cloneNote}\n` } : asked;
  const config = { ...context.run.config, ...job.config, seconds };
  const secrets = new SecretWatch(await knownSecrets(deps.db, context.task), setImmediate);
  if (!job.program) await secrets.learn(job.prompt);

  const end = await runMetered(deps, { ...context, run: { ...context.run, config } }, { job, part, grant, secrets });
  cancellationSignal().throwIfAborted();
  const outcome = await outcomeOf(await withRedactedProse(end, job, secrets), job, config);
  if ("analysis" in outcome) return outcome;
  // A fix's outcome is kept for good, so it holds no list of secrets.
  if ("fix" in outcome) return outcomeWithoutSecrets(outcome, secrets.redact);
  // JSON's escapes may have hidden one from the search of the transcript.
  await secrets.learnFromJson(outcome);
  return {
    ...outcomeWithoutSecrets(outcome, secrets.redact),
    ...(secrets.found.length > 0 && { secrets: secrets.found }),
  };
}

/** Prose is cut and escaped as it is read, after which a secret may no longer match. JSON must be parsed first. */
async function withRedactedProse(
  { result, proxy, stderr }: JailEnd,
  { job }: Job,
  secrets: SecretWatch,
): Promise<JailEnd> {
  const isProse = result.end === "exited" && (job === "fix" || job === "answer");
  const redacted = isProse ? { ...result, stdout: await secrets.redactInTurns(result.stdout) } : result;
  return { result: redacted, proxy, stderr: secrets.redact(stderr) };
}
