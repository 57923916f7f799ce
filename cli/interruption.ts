import { once } from "node:events";
import { constants } from "node:os";
import { UserError } from "../domain/errors.ts";

export class Interrupted extends UserError {
  readonly exitCode: number;

  constructor(signal: NodeJS.Signals) {
    super("Interrupted.");
    this.exitCode = 128 + constants.signals[signal];
  }
}

/** Aborts on Ctrl-C or a request to end. Repeats are ignored, since npm forwards the signal that we also get. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const)
    process.on(name, () => controller.abort(new Interrupted(name)));
  return controller.signal;
}

/** Stops waiting at an interruption. The work itself ends with the process. */
export function unlessInterrupted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  const interrupted = signal.aborted ? Promise.resolve() : once(signal, "abort");
  return Promise.race([work, interrupted.then(() => Promise.reject(signal.reason))]);
}
