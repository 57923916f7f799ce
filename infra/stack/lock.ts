import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, fstatSync, openSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, UserError } from "../../domain/errors.ts";
import { findExecutables, ignoreMissing, inodeOf, pathFolders } from "../system/files.ts";
import { isLinux } from "../system/home.ts";

export interface Lock {
  /** A child that is handed this descriptor holds the lock too, for as long as it lives. */
  fd: number;
  release(): void;
}

const HELD_ELSEWHERE = 1;

/** Each way to lock, as the flock program's option and as Perl's flags. */
const MODES = {
  try: { option: "-n", flags: "LOCK_EX | LOCK_NB" },
  exclusive: { option: "-x", flags: "LOCK_EX" },
  shared: { option: "-s", flags: "LOCK_SH" },
};

/** macOS has no flock program, but it has Perl. */
function lockerFor({ option, flags }: (typeof MODES)["try"]) {
  const script = `open(F, "<&=3") && flock(F, ${flags}) or exit($!{EWOULDBLOCK} ? 1 : 2)`;
  return isLinux
    ? { name: "flock", args: [option, "3"], fix: "Install the util-linux package." }
    : { name: "perl", args: ["-MFcntl=:flock", "-e", script], fix: "Install Perl." };
}

/** Locks a folder, or returns null if another holder has it. */
export function tryLock(folder: string): Promise<Lock | null> {
  return lockFolder(folder, "try");
}

/** Waits for a folder's lock. Null if the folder is gone by then, or another has its name. */
export async function takeLock(
  folder: string,
  mode: "shared" | "exclusive",
  signal: AbortSignal,
): Promise<Lock | null> {
  const lock = await lockFolder(folder, mode, signal).catch(ignoreMissing);
  if (!lock) return null;
  const { dev, ino } = fstatSync(lock.fd, { bigint: true });
  if (inodeOf(folder) === `${dev}:${ino}`) return lock;
  lock.release();
  return null;
}

/**
 * Node has no flock(2), so another program locks our descriptor and exits.
 * The lock stays with the descriptor, and the kernel releases it however we die.
 */
async function lockFolder(folder: string, mode: keyof typeof MODES, signal?: AbortSignal): Promise<Lock | null> {
  const { name, args, fix } = lockerFor(MODES[mode]);
  const [path] = findExecutables(name, ["/usr/bin", "/bin", ...pathFolders()]);
  if (!path) throw new UserError(`Assay locks its folders with the ${name} program, which is missing. ${fix}`);
  const fd = openSync(folder, "r");
  try {
    const locker = spawn(path, args, { env: {}, stdio: ["ignore", "ignore", "ignore", fd], signal });
    const [status] = await once(locker, "exit");
    if (status === 0) return { fd, release: () => closeSync(fd) };
    if (status !== HELD_ELSEWHERE || mode !== "try") throw new Error(`${name} ended with ${status ?? "a signal"}`);
  } catch (error) {
    closeSync(fd);
    signal?.throwIfAborted();
    throw new UserError(`Cannot lock ${folder} (${messageOf(error)}). Use a folder on a local disk.`);
  }
  closeSync(fd);
  return null;
}

export async function waitForLock(folder: string, onWait: () => void, signal?: AbortSignal): Promise<Lock> {
  for (let attempt = 0; ; attempt++) {
    const lock = await tryLock(folder);
    if (lock) return lock;
    if (attempt === 0) onWait();
    await sleep(200, undefined, { signal });
  }
}
