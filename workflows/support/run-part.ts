import { CancellationScope, patched, sleep } from "@temporalio/workflow";
import type { Outage } from "../../domain/outage.ts";
import type { JailTally, Part } from "../../domain/run.ts";
import { type Grant, NO_USAGE, type Usage } from "../../domain/spend/budget.ts";
import { endingOf, isRetryable, isWorkerLost } from "./ending.ts";
import { findOutage, OutageWait, WaitExpired } from "./outages.ts";
import type { OpenRun } from "./run.ts";

const MAX_FAULTS = 6;
/** Enough for a rolling restart that strikes one run again and again. Bounded, as the run may be what kills its worker. */
const MAX_LOST_WORKERS = 20;
/** What an agent that resumes gets at the least, to give its answer. */
const MIN_SECONDS = 30;
const ANALYZER_SECONDS = 300;
const MAP_SECONDS = 60;

interface PartLaunch {
  part: Part;
  /** Raise it from 1 to run a part again for a new outcome. */
  attempt?: number;
  seconds: number;
  /** Its share of the budget that no other jail holds. By default, all of it. */
  share?: number;
}

/**
 * Runs one part of a run in a jail.
 * After an infrastructure fault or an outage it is launched again, with at least what is left of its grant.
 */
export async function runPart(run: OpenRun, { share, ...launch }: PartLaunch): Promise<JailTally> {
  const { id: runId, steps, budget } = run;
  const wait = new OutageWait(run);
  let faults = 0;
  let lostWorkers = 0;
  let lost: Grant | undefined;
  let workedSeconds = 0;
  for (;;) {
    const grant = budget.grant(share, lost);
    const seconds = Math.max(Math.min(launch.seconds, MIN_SECONDS), Math.ceil(launch.seconds - workedSeconds));
    let tally: JailTally | undefined;
    let outage: Outage | null = null;
    let usage: Usage;
    try {
      tally = await steps.launchJail({ runId, ...launch, seconds, grant });
    } catch (error) {
      outage = findOutage(error);
      if (isWorkerLost(error)) lostWorkers++;
      else if (!outage) faults++;
      if (faults === MAX_FAULTS || lostWorkers === MAX_LOST_WORKERS || !isRetryable(error)) throw error;
    } finally {
      usage =
        tally?.usage && patched("launch-settles-its-grant")
          ? tally.usage
          : await CancellationScope.nonCancellable(() => steps.settleUsage(runId, grant.id));
      budget.settle(grant, usage);
    }
    if (tally) {
      await wait.end();
      return { ...tally, seconds: tally.seconds + workedSeconds };
    }
    if (patched("relaunch-keeps-its-grant")) budget.reserveRest(grant, usage);
    lost = grant;
    workedSeconds += outage?.workedSeconds ?? 0;
    try {
      await (outage ? wait.pause(outage) : sleep(Math.max(faults, 1) * 500));
    } catch (error) {
      if (!(error instanceof WaitExpired)) throw error;
      budget.settle(grant, NO_USAGE);
      await steps.failPart(runId, launch.part, error.reason, launch.attempt);
      return { findings: 0, seconds: workedSeconds };
    }
  }
}

/** Goes first, so that the secrets are known before an agent can quote one. If it faults, the result says so. */
export async function runAnalyzers(run: OpenRun): Promise<void> {
  await endingOf(() => runPart(run, { part: "analyze", share: 0, seconds: ANALYZER_SECONDS }));
}

/** If it faults, the agents do without a map. */
export async function mapChange(run: OpenRun): Promise<void> {
  await endingOf(() => runPart(run, { part: "map", share: 0, seconds: MAP_SECONDS }));
}
