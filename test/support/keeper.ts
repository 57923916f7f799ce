import { readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { identify, isAlive } from "../../infra/system/processes.ts";
import { processTree, procFile } from "./command.ts";

/** Tests' commands have no keeper without this. Call `stopKeeper` afterwards. */
export const KEEP_WARM = { ASSAY_KEEP_WARM_SECONDS: "60" };

/** The pid of a home's keeper. */
export function findKeeper(home: string): number | undefined {
  return readdirSync("/proc")
    .map(Number)
    .filter((pid) => pid && procFile(pid, "cmdline").endsWith("/dist/keeper.js\0"))
    .find((pid) => procFile(pid, "environ").split("\0").includes(`ASSAY_HOME=${home}`));
}

/** The identities of a home's keeper and of all that it has started. */
export function keeperProcesses(home: string): string[] {
  const keeper = findKeeper(home);
  return keeper ? processTree(keeper).map(identify).filter(Boolean) : [];
}

export async function waitForExit(processes: string[]): Promise<void> {
  while (processes.some(isAlive)) await sleep(20);
}

export async function stopKeeper(home: string): Promise<void> {
  const processes = keeperProcesses(home);
  if (processes.length > 0) process.kill(Number.parseInt(processes[0], 10));
  await waitForExit(processes);
}
