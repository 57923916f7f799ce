import { setTimeout as sleep } from "node:timers/promises";
import { cancellationSignal } from "@temporalio/activity";
import { DISK_FULL, OutageError } from "../../domain/outage.ts";
import { isActive, type JailTally } from "../../domain/review/run.ts";
import { findOutcome, saveOutcome } from "../../infra/db/run-data.ts";
import { getRunScope } from "../../infra/db/runs.ts";
import { isDiskFull, isOutOfSpace } from "../../infra/system/disk.ts";
import type { Dependencies } from "../support/dependencies.ts";
import { type JailLaunch, perform } from "./perform.ts";

export function createLaunchJail(deps: Dependencies) {
  /** Runs one jail on one grant, stores its outcome and counts its findings. It throws only for a fault. */
  return async function launchJail(launch: JailLaunch): Promise<JailTally> {
    const startedAt = Date.now();
    const { runId, part, grant } = launch;
    const context = await getRunScope(deps.db, runId);
    if (!isActive(context.run.state)) return { findings: 0, seconds: 0 };
    // An outcome is here already when the last worker died between storing it and saying so.
    const outcome = (await findOutcome(deps.db, runId, part)) ?? (await perform(deps, context, launch));
    // On a full disk a jail fails in any number of ways, none of which is its outcome.
    if ("failure" in outcome && deps.endWait && (await isDiskFull(deps.dataFolder))) throw new OutageError(DISK_FULL);
    await onceThereIsRoom(deps, () => saveOutcome(deps.db, grant.id, { runId, part, outcome }));
    return {
      findings: "answer" in outcome ? outcome.answer.findings.length : 0,
      seconds: (Date.now() - startedAt) / 1000,
    };
  };
}

/** An outcome has been paid for and is only in memory, so it is worth holding on to the jail's slot. */
async function onceThereIsRoom({ dataFolder, endWait }: Dependencies, save: () => Promise<void>): Promise<void> {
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
