import { ActivityFailure, ApplicationFailure, sleep } from "@temporalio/workflow";
import { OUTAGE, type Outage, retryDelayMs } from "../../domain/outage.ts";
import type { Failure } from "../../domain/review/run.ts";
import { counted } from "../../domain/wording.ts";
import type { Steps } from "./steps.ts";

/** A run has waited for as long as it may. */
export class WaitExpired extends ApplicationFailure {
  constructor(readonly reason: Failure) {
    super(reason.message, "WaitExpired", true);
  }
}

/** What each run has given up on, so that its later parts do not wait another hour. A run has one `Steps`. */
const expired = new WeakMap<Steps, Map<string, WaitExpired>>();

export function outageIn(error: unknown): Outage | null {
  const cause = error instanceof ActivityFailure && error.cause;
  return cause instanceof ApplicationFailure && cause.type === OUTAGE ? (cause.details?.[0] as Outage) : null;
}

/** One step's wait for an outage to pass. It is a timer, so it holds no worker, outlives a restart, and ends with a cancellation. */
export class OutageWait {
  private current: { what: string; since: number; chargedTries: number } | null = null;

  constructor(
    private readonly steps: Steps,
    private readonly runId: string,
  ) {}

  /** Returns when the step should be tried again, or throws `WaitExpired`. */
  async pause(outage: Outage): Promise<void> {
    const { what, cause } = outage;
    const givenUp = expired.get(this.steps) ?? new Map<string, WaitExpired>();
    expired.set(this.steps, givenUp);
    if (givenUp.has(what)) throw givenUp.get(what);
    if (this.current?.what !== what || outage.hasProgressed)
      this.current = { what, since: Date.now(), chargedTries: 0 };

    const patienceMs = await this.steps.recording.beginWait(this.runId, { what, cause });
    const waitedMs = Date.now() - this.current.since;
    if (waitedMs >= patienceMs || (outage.retryAfterMs ?? 0) > patienceMs) {
      givenUp.set(what, new WaitExpired(expiryOf(outage, waitedMs, patienceMs)));
      await this.end();
      throw givenUp.get(what);
    }
    const delayMs = retryDelayMs(outage, waitedMs, this.current.chargedTries);
    if (outage.wasCharged) this.current.chargedTries++;
    await sleep(Math.min(delayMs, patienceMs - waitedMs));
  }

  async end(): Promise<void> {
    if (this.current) await this.steps.recording.endWait(this.runId);
  }
}

/** Repeats a step for as long as an outage fails it. */
export async function waitingOutOutages<T>(steps: Steps, runId: string, step: () => Promise<T>): Promise<T> {
  const wait = new OutageWait(steps, runId);
  for (;;) {
    try {
      const result = await step();
      await wait.end();
      return result;
    } catch (error) {
      const outage = outageIn(error);
      if (!outage) throw error;
      await wait.pause(outage);
    }
  }
}

function expiryOf({ what, cause }: Outage, waitedMs: number, patienceMs: number): Failure {
  const minutes = counted(Math.ceil(patienceMs / 60_000), "minute");
  const why =
    waitedMs < patienceMs ? `It asks for a wait of more than ${minutes}.` : `Assay waited ${minutes} for ${what}.`;
  return { title: `Gave up waiting for ${what}`, message: `${cause.replace(/\.?$/, ".")} ${why} Try again later.` };
}
