import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../domain/errors.ts";
import type { Jail } from "../infra/jail/jail.ts";
import { openJail } from "../infra/jail/open-jail.ts";
import { type ScratchStack, startScratchStack } from "../infra/stack/scratch-stack.ts";
import { assayHome } from "../infra/system/home.ts";
import type { Watch } from "./progress.ts";

/** How long an interrupted run may take to conclude. With the stop, Ctrl-C takes under two seconds. */
const INTERRUPT_GRACE_MS = 1600;

/** Runs `use` with a jail and services of its own, and stops them whatever happens. `load` runs while they start. */
export async function withScratchStack<Module, Result>(
  { progress, signal, graceMs = INTERRUPT_GRACE_MS }: Watch & { graceMs?: number },
  load: () => Promise<Module>,
  use: (module: Module, stack: ScratchStack, jail: Jail) => Promise<Result>,
): Promise<Result> {
  const jail = await openJail(progress.line, process.env, signal);
  progress.status("Starting PostgreSQL and Temporal");
  const starting = startScratchStack(assayHome(), progress.line, signal);
  try {
    // Loading blocks this thread, so the services get a moment to be spawned first.
    const [stack, module] = await Promise.all([starting, sleep(30).then(load), jail.removeOrphans()]);
    const died = stack.ended.then((message) => Promise.reject(new UserError(`${message} Try again.`)));
    const stuck = (signal.aborted ? Promise.resolve() : once(signal, "abort"))
      .then(() => sleep(graceMs))
      .then(() => Promise.reject(signal.reason));
    return await Promise.race([use(module, stack, jail), died, stuck]);
  } finally {
    await starting.then(
      (stack) => stack.stop(),
      () => {},
    );
  }
}
