import { rmSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { readIfPresent } from "./files.ts";
import { identify, isAlive } from "./process-identity.ts";

const GRACE_MS = 5_000;

export function signalGroup(leader: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-leader, signal);
  } catch {
    // It has already ended.
  }
}

export function recordProcess(file: string, pid: number): void {
  writeFileSync(file, identify(pid) ?? "", { mode: 0o600 });
}

/** Ends the process recorded in `file`, if that very process still runs. The caller holds the folder's lock. */
export async function endLeftover(file: string, signal: NodeJS.Signals): Promise<void> {
  const identity = readIfPresent(file);
  if (!identity) return;
  for (const next of [signal, "SIGCONT", "SIGKILL"] as const) {
    if (!isAlive(identity)) break;
    signalGroup(Number.parseInt(identity, 10), next);
    const deadline = Date.now() + (next === signal ? 0 : GRACE_MS);
    while (isAlive(identity) && Date.now() < deadline) await sleep(10);
  }
  rmSync(file, { force: true });
}
