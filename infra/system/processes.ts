import { execFile, spawnSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { inodeOf, readIfPresent } from "./files.ts";
import { isLinux } from "./home.ts";

function statusFromProc(pid: number) {
  const stat = readIfPresent(`/proc/${pid}/stat`) ?? "";
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return { state: fields[0], started: fields[19] };
}

/** macOS has no /proc. */
function statusFromPs(pid: number) {
  const env = { PATH: "/bin:/usr/bin", LC_ALL: "C", TZ: "UTC" };
  const { stdout } = spawnSync("ps", ["-o", "stat=", "-o", "lstart=", "-p", String(pid)], { env, encoding: "utf8" });
  const [state, ...started] = (stdout ?? "").trim().split(/\s+/);
  return { state, started: started.join("-") };
}

/** Differs after each start of the machine. */
export function bootId(): string {
  return (isLinux ? readIfPresent("/proc/sys/kernel/random/boot_id")?.trim() : statusFromPs(1).started) ?? "";
}

/** A pid with its start time and the boot's id, which no later process can share. Null once it has ended. */
export function identify(pid: number): string | null {
  const { state, started } = isLinux ? statusFromProc(pid) : statusFromPs(pid);
  return !state || state.startsWith("Z") ? null : `${pid} ${started} ${bootId()}`;
}

export function isAlive(identity: string): boolean {
  return identify(Number.parseInt(identity, 10)) === identity;
}

const GRACE_MS = 5_000;

export function signalGroup(leader: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-leader, signal);
  } catch {
    // It has already ended.
  }
}

/** Writes a pid file. It holds its folder's inode too, so that a copy of the folder does not point at the process. */
export function recordProcess(file: string, pid: number): void {
  writeFileSync(file, `${identify(pid) ?? ""}\n${inodeOf(dirname(file))}`, { mode: 0o600 });
}

/** The process recorded in `file`, if it still runs, and on this folder and not a copy. */
export function findRecordedProcess(file: string): string | null {
  const [identity, recorded] = (readIfPresent(file) ?? "").split("\n");
  if (!identity || !isAlive(identity)) return null;
  const folder = dirname(file);
  // The records of 0.1.0 name no folder. Temporal works in its own, and PostgreSQL in `data`.
  const used = recorded ?? inodeOf(`/proc/${Number.parseInt(identity, 10)}/cwd`);
  return used && [folder, join(folder, "data")].map(inodeOf).includes(used) ? identity : null;
}

/** Ends the process that an earlier command left on this folder. The caller holds the folder's lock. */
export async function stopLeftoverProcess(file: string, signal: NodeJS.Signals): Promise<void> {
  const identity = findRecordedProcess(file);
  // SIGCONT, since a backup may have left it paused.
  for (const next of [signal, "SIGCONT", "SIGKILL"] as const) {
    if (!identity || !isAlive(identity)) break;
    signalGroup(Number.parseInt(identity, 10), next);
    const deadline = Date.now() + (next === signal ? 0 : GRACE_MS);
    while (isAlive(identity) && Date.now() < deadline) await sleep(10);
  }
  rmSync(file, { force: true });
}

export const SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin";

/** Runs a program such as `du` or `rm`. It never rejects, since these do what they can before they report a failure. */
export function runSystemCommand(program: string, args: string[], env: Record<string, string> = {}) {
  return new Promise<{ ok: boolean; stdout: string; stderr: string }>((resolve) => {
    execFile(program, args, { cwd: "/", env: { PATH: SYSTEM_PATH, ...env } }, (error, stdout, stderr) =>
      resolve({ ok: error === null, stdout, stderr: stderr || (error?.message ?? "") }),
    );
  }).catch((error: Error) => ({ ok: false, stdout: "", stderr: error.message }));
}

/** The shared libraries that a program loads. */
export async function librariesOf(program: string): Promise<string[]> {
  // With this variable, the loader lists what it would load in place of running the program.
  const { stdout } = await runSystemCommand(program, ["--version"], { LD_TRACE_LOADED_OBJECTS: "1" });
  return [...stdout.matchAll(/^\s*(?:\S+ => )?(\/.*) \(0x[0-9a-f]+\)$/gm)].map(([, path = ""]) => resolve(path));
}
