import { readdirSync, readFileSync, statSync } from "node:fs";

/** A process's folders in /proc, one for each thread. */
export type Threads = string[];

/** Any process may end while it is being looked at. */
function unlessGone<T>(look: () => T, fallback: T): T {
  try {
    return look();
  } catch {
    return fallback;
  }
}

const read = (path: string) => unlessGone(() => readFileSync(path, "utf8"), "");
const list = (folder: string) => unlessGone(() => readdirSync(folder), []).map((name) => `${folder}/${name}`);
const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);

/** Every process in a jail: orphans there pass to its first process, so none can leave this tree. */
export function processTree(firstPid: number): Threads[] {
  const pids = new Set([String(firstPid)]);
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
const fairShareBytes = (threads: Threads) =>
  bytesIn(threads, "smaps_rollup", /^(?:Pss_Anon|Pss_Shmem|SwapPss):\s+(\d+)/gm) || residentBytes(threads);

/** The cheap figure counts a page once for each fork that shares it, so the costly one has the last word. */
export function usesMoreMemory(tree: Threads[], bytes: number): boolean {
  return sum(tree.map(residentBytes)) > bytes && sum(tree.map(fairShareBytes)) > bytes;
}

/** The size of files that are open but have no name, which no walk of the folders finds. */
export function namelessFileBytes(tree: Threads[]): number {
  const sizes = new Map<string, number>();
  for (const descriptor of tree.flatMap((threads) => list(`${threads.at(-1)}/fd`))) {
    const stats = unlessGone(() => statSync(descriptor), undefined);
    if (stats?.isFile() && stats.nlink === 0) sizes.set(`${stats.dev}:${stats.ino}`, stats.blocks * 512);
  }
  return sum([...sizes.values()]);
}
