import { setImmediate } from "node:timers/promises";
import { SecretWatch } from "../../domain/analyzers/secret-watch.ts";
import type { JailOutcome } from "../../domain/review/outcome.ts";
import { outcomeWithoutSecrets } from "../../domain/review/without-secrets.ts";
import { openGrant } from "../../infra/db/journal.ts";
import { knownSecrets } from "../../infra/db/run-data.ts";
import type { RunScope } from "../../infra/db/runs.ts";
import type { Dependencies } from "../support/dependencies.ts";
import type { JailLaunch, Job } from "./job.ts";
import { runAgentJob } from "./run-agent.ts";
import { runCommandJob } from "./run-command.ts";

/** Runs a job in a jail, and gives its outcome with no secret in it. */
export async function runJob(deps: Dependencies, scope: RunScope, job: Job, launch: JailLaunch): Promise<JailOutcome> {
  const model = job.kind === "agent" ? job.config?.model : null;
  // A command spends nothing, but its grant too must be open for its outcome to be stored.
  const journal = await openGrant(deps.db, launch.grant.id, launch.runId, model);
  if (!journal) throw new Error("The grant was closed before its jail started");
  const secrets = new SecretWatch(await knownSecrets(deps.db, scope.task), setImmediate);
  const outcome = await (job.kind === "agent"
    ? runAgentJob(deps, scope, job, launch, secrets, journal)
    : runCommandJob(deps, job, launch, secrets));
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
