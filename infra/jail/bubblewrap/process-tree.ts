import { statSync } from "node:fs";
import { listIfPresent, orElse, readIfPresent } from "../../system/files.ts";

/** A process's folders in /proc, one for each thread. */
export type Threads = string[];

// Any process may end while it is being looked at.
const read = (path: string) => readIfPresent(path) ?? "";
const list = (folder: string) => listIfPresent(folder).map((name) => `${folder}/${name}`);
const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);

/** Every process in a jail: orphans there pass to its first process, so none can leave this tree. */
export function processTree(initPid: number): Threads[] {
  const pids = new Set([String(initPid)]);
  const tree: Threads[] = [];
  for (const pid of pids) {
    const threads = list(`/proc/${pid}/task`);
    for (const thread of threads) for (const child of read(`${thread}/children`).match(/\d+/g) ?? []) pids.add(child);
    if (threads.length > 0) tree.push(threads);
  }
  return tree;
}

/** Asks the last thread, since the first reports nothing if it has exited before the others. */
function bytesIn(threads: Threads, file: string, fields: RegExp): number {
  return sum([...read(`${threads.at(-1)}/${file}`).matchAll(fields)].map(([, kib]) => Number(kib) * 1024));
}

const residentBytes = (threads: Threads) => bytesIn(threads, "status", /^(?:RssAnon|RssShmem|VmSwap):\s+(\d+)/gm);
const proportionalBytes = (threads: Threads) =>
  bytesIn(threads, "smaps_rollup", /^(?:Pss_Anon|Pss_Shmem|SwapPss):\s+(\d+)/gm) || residentBytes(threads);

/** RSS is quick to read, but counts a shared page once for each process, so PSS has to confirm it. */
export function usesMoreMemory(tree: Threads[], bytes: number): boolean {
  return sum(tree.map(residentBytes)) > bytes && sum(tree.map(proportionalBytes)) > bytes;
}

/** The size of files that are deleted but still open, which no walk of the folders finds. */
export function deletedFileBytes(tree: Threads[]): number {
  const sizes = new Map<string, number>();
  for (const descriptor of tree.flatMap((threads) => list(`${threads.at(-1)}/fd`))) {
    const stats = orElse(() => statSync(descriptor), null);
    if (stats?.isFile() && stats.nlink === 0) sizes.set(`${stats.dev}:${stats.ino}`, stats.blocks * 512);
  }
  return sum([...sizes.values()]);
}
