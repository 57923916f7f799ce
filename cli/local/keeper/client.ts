import { spawn } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { UserError } from "../../../domain/errors.ts";
import type { Report } from "../../../domain/report.ts";
import { type Lock, takeLock, tryLock } from "../../../infra/stack/lock.ts";
import { orElse } from "../../../infra/system/files.ts";
import { assayHome, ensurePrivateFolder } from "../../../infra/system/home.ts";
import type { Watch } from "../../progress.ts";
import {
  Channel,
  FIRST_COMMAND_FD,
  type FromKeeper,
  type Job,
  type Outcome,
  socketIn,
  type ToKeeper,
} from "./protocol.ts";
import { KEEPER_FOLDER, KEEPER_PROGRAM, keeperEnvironment, processIdentity, readIdleSeconds } from "./settings.ts";

type Keeper = Channel<FromKeeper, ToKeeper>;

/** For a keeper to greet a command, or to end when it is asked to. Only one that is frozen needs longer. */
const PATIENCE_MS = 5000;

/** Has the home's keeper review a change, starting one if need be. Null if keepers are off, or the one is busy. */
export async function reviewInKeeper(change: Job["change"], { progress, signal }: Watch): Promise<Report | null> {
  const idleSeconds = readIdleSeconds(process.env);
  const keeper = idleSeconds > 0 && (await ensureKeeper(ensurePrivateFolder(assayHome(), ...KEEPER_FOLDER), signal));
  if (!keeper) return null;

  const cancel = () => {
    void keeper.send({ cancel: true });
    setTimeout(() => keeper.socket.destroy(), PATIENCE_MS).unref();
  };
  void keeper.send({ job: { change, env: { ...process.env }, cwd: orElse(process.cwd, "/"), idleSeconds } });
  if (signal.aborted) cancel();
  signal.addEventListener("abort", cancel);
  let outcome: Outcome | undefined;
  try {
    // To the end, since a keeper that will not stay hangs up only by exiting.
    for (let message = await keeper.receive(); message; message = await keeper.receive()) {
      if ("call" in message) Reflect.apply(progress[message.call] as () => void, progress, message.args);
      else if (!("identity" in message)) outcome = message;
    }
  } finally {
    signal.removeEventListener("abort", cancel);
    keeper.socket.destroy();
  }
  if (outcome && "report" in outcome) return outcome.report;
  signal.throwIfAborted();
  if (outcome) throw outcome.isUserError ? new UserError(outcome.error) : new Error(outcome.error);
  throw new UserError("The process that ran the review stopped. Try again, or set ASSAY_KEEP_WARM_SECONDS=0.");
}

async function ensureKeeper(folder: string, signal: AbortSignal): Promise<Keeper | null> {
  const fd = openSync(folder, "r");
  const keeper: Keeper = new Channel(connect(socketIn(fd)));
  const giveUp = () => keeper.socket.destroy();
  const patience = AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)]);
  patience.addEventListener("abort", giveUp);
  const greeting = await keeper.receive();
  patience.removeEventListener("abort", giveUp);
  closeSync(fd);
  if (greeting && "identity" in greeting && greeting.identity === processIdentity()) return keeper;

  // A keeper exits when a command that it greeted hangs up.
  giveUp();
  const lock = await (greeting ? takeLock(folder, "exclusive", patience).catch(() => null) : tryLock(folder));
  if (signal.aborted) lock?.release();
  signal.throwIfAborted();
  return lock && startKeeper(lock);
}

/** It gets none of our pipes, our folder or our keys, and a session of its own, which no terminal's signal reaches. */
function startKeeper(lock: Lock): Keeper {
  const child = spawn(process.execPath, [KEEPER_PROGRAM], {
    cwd: "/",
    env: keeperEnvironment(process.env),
    stdio: ["ignore", "ignore", "ignore", lock.fd, "pipe"],
    detached: true,
  });
  lock.release();
  child.on("error", () => {}).unref();
  return new Channel(child.stdio[FIRST_COMMAND_FD] as Socket);
}
