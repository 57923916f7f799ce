import { readdirSync, statfsSync } from "node:fs";
import { RELAY_FOLDERS, type RelayLimits } from "../../domain/jail-protocol.ts";

const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);

function usedBytes(folder: string): number {
  const { blocks, bfree, bsize } = statfsSync(folder);
  return (blocks - bfree) * bsize;
}

function threadsOf(pid: string): number {
  try {
    return readdirSync(`/proc/${pid}/task`).length;
  } catch {
    return 0;
  }
}

/** The kernel's limits are a little above ours, and it reports nothing. The returned function names an exceeded limit. */
export function limitChecker(limits: RelayLimits): () => "processes" | "disk" | undefined {
  const atStart = sum(RELAY_FOLDERS.map(usedBytes));
  return () => {
    const pids = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
    if (sum(pids.map(threadsOf)) > limits.processes) return "processes";
    return sum(RELAY_FOLDERS.map(usedBytes)) - atStart > limits.diskBytes ? "disk" : undefined;
  };
}
