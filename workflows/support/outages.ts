import { ActivityFailure, ApplicationFailure, sleep } from "@temporalio/workflow";
import { OUTAGE, type Outage, retryDelayMs } from "../../domain/outage.ts";
import type { Failure } from "../../domain/run.ts";
import { pluralize } from "../../domain/wording.ts";
import type { OpenRun } from "./run.ts";

/** A run has waited for as long as it may. */
export class WaitExpired extends ApplicationFailure {
  constructor(readonly reason: Failure) {
    super(reason.message, "WaitExpired", true);
  }
}

export function findOutage(error: unknown): Outage | null {
  const cause = error instanceof ActivityFailure && error.cause;
  return cause instanceof ApplicationFailure && cause.type === OUTAGE ? (cause.details?.[0] as Outage) : null;
}

/** One step's wait for an outage to pass. It is a timer, so it holds no worker, outlives a restart, and ends with a cancellation. */
export class OutageWait {
  private current: { what: string; since: number; chargedTries: number } | null = null;

  constructor(private readonly run: OpenRun) {}

  /** Returns when the step should be tried again, or throws `WaitExpired`. */
  async pause(outage: Outage): Promise<void> {
    const { what, cause } = outage;
    const { id, steps, expiredWaits } = this.run;
    if (expiredWaits.has(what)) throw expiredWaits.get(what);
    if (this.current?.what !== what || outage.hasProgressed)
      this.current = { what, since: Date.now(), chargedTries: 0 };

    const maxWaitMs = await steps.beginWait(id, { what, cause });
    const waitedMs = Date.now() - this.current.since;
    if (waitedMs >= maxWaitMs || (outage.retryAfterMs ?? 0) > maxWaitMs) {
      expiredWaits.set(what, new WaitExpired(expiryOf(outage, waitedMs, maxWaitMs)));
      await this.end();
      throw expiredWaits.get(what);
    }
    const delayMs = retryDelayMs(outage, waitedMs, this.current.chargedTries);
    if (outage.wasCharged) this.current.chargedTries++;
    await sleep(Math.min(delayMs, maxWaitMs - waitedMs));
  }

  async end(): Promise<void> {
    if (this.current) await this.run.steps.endWait(this.run.id);
  }
}

/** Repeats a step for as long as an outage fails it. */
export async function retryAfterOutages<T>(run: OpenRun, step: () => Promise<T>): Promise<T> {
  const wait = new OutageWait(run);
  for (;;) {
    try {
      const result = await step();
      await wait.end();
      return result;
    } catch (error) {
      const outage = findOutage(error);
      if (!outage) throw error;
      await wait.pause(outage);
    }
  }
}

function expiryOf({ what, cause }: Outage, waitedMs: number, maxWaitMs: number): Failure {
  const minutes = pluralize(Math.ceil(maxWaitMs / 60_000), "minute");
  const why =
    waitedMs < maxWaitMs ? `It asks for a wait of more than ${minutes}.` : `Assay waited ${minutes} for ${what}.`;
  return { title: `Gave up waiting for ${what}`, message: `${cause.replace(/\.?$/, ".")} ${why} Try again later.` };
}
