import {
  ActivityFailure,
  ApplicationFailure,
  isCancellation,
  TemporalFailure,
  TimeoutFailure,
} from "@temporalio/workflow";
import { OUTAGE } from "../../domain/outage.ts";
import type { Ending } from "../../domain/run.ts";
import { WaitExpired } from "./outages.ts";

/** Turns whatever happens in a run's steps into a value, so that the run always concludes. The steps may give one themselves. */
export async function endingOf(steps: () => Promise<unknown>): Promise<Ending> {
  try {
    const result = await steps();
    return isEnding(result) ? result : { kind: "finished" };
  } catch (error) {
    if (isCancellation(error)) return { kind: "cancelled" };
    // A bug in workflow code should stall the workflow until it is fixed, not end it.
    if (!(error instanceof TemporalFailure)) throw error;
    return { kind: "faulted", message: faultMessage(error) };
  }
}

export function isRetryable(error: unknown): boolean {
  if (isCancellation(error) || !(error instanceof ActivityFailure)) return false;
  return !(error.cause instanceof ApplicationFailure && error.cause.nonRetryable);
}

/** The step's worker died, froze or was shut down, which says nothing against the step. */
export function isWorkerLost(error: unknown): boolean {
  const cause = error instanceof ActivityFailure && error.cause;
  if (cause instanceof TimeoutFailure) return cause.timeoutType === "HEARTBEAT";
  return cause instanceof ApplicationFailure && cause.type === "WorkerShutdown";
}

function faultMessage(error: TemporalFailure): string {
  if (error instanceof WaitExpired) return error.message;
  const { cause } = error;
  if (isWorkerLost(error) || !(cause instanceof ApplicationFailure))
    return "The worker stopped answering several times. Try again.";
  return cause.type === "UserError" || cause.type === OUTAGE
    ? cause.message
    : `Assay met a fault (${cause.message}). Try again.`;
}

function isEnding(result: unknown): result is Ending {
  return typeof result === "object" && result !== null && "kind" in result;
}
