import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, UserError } from "../../domain/errors.ts";
import { findExecutables, pathFolders } from "../system/files.ts";
import { isLinux } from "../system/home.ts";

export interface Lock {
  /** A child that is handed this descriptor holds the lock too, for as long as it lives. */
  fd: number;
  release(): void;
}

const HELD_ELSEWHERE = 1;

const PERL_FLOCK = 'open(F, "<&=3") && flock(F, LOCK_EX | LOCK_NB) or exit($!{EWOULDBLOCK} ? 1 : 2)';
/** macOS has no flock program, but it has Perl. */
const LOCKER = isLinux
  ? { name: "flock", args: ["-n", "3"], fix: "Install the util-linux package." }
  : { name: "perl", args: ["-MFcntl=:flock", "-e", PERL_FLOCK], fix: "Install Perl." };

/**
 * Locks a folder, or returns null if another holder has it. Node has no flock(2), so another program locks our
 * descriptor and exits. The lock stays with the descriptor, and the kernel releases it however we die.
 */
export async function tryLock(folder: string): Promise<Lock | null> {
  const { name, args, fix } = LOCKER;
  const [path] = findExecutables(name, ["/usr/bin", "/bin", ...pathFolders()]);
  if (!path) throw new UserError(`Assay locks its folders with the ${name} program, which is missing. ${fix}`);
  const fd = openSync(folder, "r");
  try {
    const [status] = await once(spawn(path, args, { env: {}, stdio: ["ignore", "ignore", "ignore", fd] }), "exit");
    if (status === 0) return { fd, release: () => closeSync(fd) };
    if (status !== HELD_ELSEWHERE) throw new Error(`${name} ended with ${status ?? "a signal"}`);
  } catch (error) {
    closeSync(fd);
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
