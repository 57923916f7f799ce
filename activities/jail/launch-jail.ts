import { setTimeout as sleep } from "node:timers/promises";
import { cancellationSignal } from "@temporalio/activity";
import { DISK_FULL, OutageError } from "../../domain/outage.ts";
import { attemptKey } from "../../domain/review/outcome.ts";
import { judgementsWithProofs } from "../../domain/review/verification.ts";
import { isActive, type JailTally } from "../../domain/run.ts";
import type { Usage } from "../../domain/spend/budget.ts";
import { closeGrant } from "../../infra/db/journal.ts";
import { findOutcome, saveOutcome } from "../../infra/db/run-data.ts";
import { getRunScope } from "../../infra/db/runs.ts";
import { isDiskFull, isOutOfSpace } from "../../infra/system/disk.ts";
import type { Dependencies } from "../support/dependencies.ts";
import { withAgentEnvironment } from "./agent-environment.ts";
import type { JailLaunch } from "./job.ts";
import { prepareJob } from "./jobs/registry.ts";
import { runJob } from "./run-job.ts";

/** Runs one part of a run in a jail, stores its outcome, counts its findings and closes its grant. It throws only for a fault. */
export async function launchJail(deps: Dependencies, launch: JailLaunch): Promise<JailTally> {
  const startedAt = Date.now();
  const { runId, part, attempt = 1, grant } = launch;
  const scope = await getRunScope(deps.db, runId);
  if (!isActive(scope.run.state)) return { findings: 0, seconds: 0 };
  // An outcome is here already when the last worker died between storing it and saying so.
  const next = (await findOutcome(deps.db, runId, part, attempt)) ?? (await prepareJob(deps, scope, launch));
  const preparedAt = Date.now();
  // A worker that lacks the environment sets it up again, which is no time of the agents'.
  let waitedMs = 0;
  const outcome =
    "kind" in next
      ? await withAgentEnvironment(deps, scope, next, (job) => {
          waitedMs = Date.now() - preparedAt;
          return runJob(deps, scope, job, launch);
        })
      : next;
  // On a full disk a jail fails in any number of ways, none of which is its outcome.
  if ("failure" in outcome && deps.endWait && (await isDiskFull(deps.dataFolder))) throw new OutageError(DISK_FULL);
  const row = { runId, part: attemptKey(part, attempt), outcome };
  await retryWhileDiskIsFull(deps, () => saveOutcome(deps.db, grant.id, row));
  return {
    findings: "answer" in outcome ? outcome.answer.findings.length : 0,
    ...("judgements" in outcome && { proofs: judgementsWithProofs(outcome).length }),
    seconds: (Date.now() - startedAt - waitedMs) / 1000,
    // This spares the workflow a step, which it still takes if this fails.
    usage: await settleUsage(deps, runId, grant.id).catch(() => undefined),
  };
}

/** Closes a grant and returns what its journal holds. A booking that was never settled stays charged. */
export async function settleUsage({ db, spendGuard }: Dependencies, runId: string, grantId: string): Promise<Usage> {
  const usage = await closeGrant(db, grantId, runId);
  await spendGuard?.settle(runId, grantId, usage);
  return usage;
}

/** An outcome has been paid for and is only in memory, so it is worth holding on to the jail's slot. */
async function retryWhileDiskIsFull({ dataFolder, endWait }: Dependencies, save: () => Promise<void>): Promise<void> {
  for (;;) {
    try {
      return await save();
    } catch (error) {
      const isFull = isOutOfSpace(error) || (await isDiskFull(dataFolder));
      if (!isFull || !endWait || cancellationSignal().aborted) throw error;
    }
    await sleep(1000);
  }
}
