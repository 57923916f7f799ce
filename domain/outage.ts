import { UserError } from "./errors.ts";

/** What a run waits for. Both parts are plain text. */
export interface Wait {
  /** Completes "Waiting for …". */
  what: string;
  /** How the latest try failed, as a sentence. */
  cause: string;
}

/** Something that a run needs is down, and may come back by itself. */
export interface Outage extends Wait {
  /** Set when the other side named a time to try again. */
  retryAfterMs?: number;
  /** The failed request may have been billed, so each retry costs money. */
  wasCharged?: boolean;
  /** The try got new answers before it failed, so this counts as a new outage. */
  hasProgressed?: boolean;
  /** How much of the run's time went into work that the next try will not repeat. */
  workedSeconds?: number;
}

/** Leaves out the error's own message, which may quote a path on the server. */
export const DISK_FULL: Outage = { what: "disk space", cause: "A disk of Assay's server is full." };

/** The type of the activity failure that carries an `Outage`. */
export const OUTAGE = "Outage";

export class OutageError extends UserError {
  constructor(
    readonly outage: Outage,
    options?: ErrorOptions,
  ) {
    super(outage.cause, options);
  }
}

const MIN_DELAY_MS = 1000;
const MAX_DELAY_MS = 60_000;
const CHARGED_BACKOFF = 5;

/** Grows with the outage, so that a short one costs little time and a long one few tries. */
export function retryDelayMs(outage: Outage, waitedMs: number, chargedTries: number): number {
  const usual = Math.min(MAX_DELAY_MS, Math.max(MIN_DELAY_MS, waitedMs / 3));
  const afterCharge = outage.wasCharged ? MIN_DELAY_MS * CHARGED_BACKOFF ** chargedTries : 0;
  return Math.ceil(Math.max(usual, afterCharge, outage.retryAfterMs ?? 0));
}
