import { statfsSync } from "node:fs";
import { runSystemCommand } from "../../system/processes.ts";
import { deletedFileBytes, type Threads } from "./process-tree.ts";

const MAX_UNMEASURED_MS = 10_000;

export async function diskUsage(folder: string): Promise<{ bytes: number; isUnreadable: boolean }> {
  const { stdout, stderr } = await runSystemCommand("du", ["-skx", folder]);
  const bytes = (Number.parseInt(stdout, 10) || 0) * 1024;
  return { bytes, isUnreadable: stdout === "" || stderr.includes("Permission denied") };
}

/** Tells whether a jail has added too much to a folder. The folder is walked only when that could be so. */
export class DiskGauge {
  readonly #folder: string;
  readonly #bytesAtStart: number;
  readonly #limit: number;
  readonly #freeAtStart: number;
  #free = 0;
  #measuredAt = performance.now();
  /** The last measurement, plus all that the whole file system has grown by since. */
  #estimate = 0;

  constructor(folder: string, bytesAtStart: number, limit: number) {
    this.#folder = folder;
    this.#bytesAtStart = bytesAtStart;
    this.#limit = limit;
    this.#freeAtStart = this.#freeBytes();
    this.#free = this.#freeAtStart;
  }

  isDue(): boolean {
    const free = this.#freeBytes();
    this.#estimate += Math.max(0, this.#free - free);
    this.#free = free;
    // What others delete can mask the jail's writes, so it is also measured at intervals.
    return this.#estimate > this.#limit || performance.now() - this.#measuredAt > MAX_UNMEASURED_MS;
  }

  async isOver(tree: Threads[]): Promise<boolean> {
    this.#estimate = 0;
    this.#measuredAt = performance.now();
    const { bytes, isUnreadable } = await diskUsage(this.#folder);
    const seen = bytes - this.#bytesAtStart + deletedFileBytes(tree);
    // If the jail has made a folder unreadable, the growth of the whole file system counts against it.
    const added = Math.max(seen, isUnreadable ? this.#freeAtStart - this.#freeBytes() : 0);
    this.#estimate += added;
    return added > this.#limit;
  }

  #freeBytes(): number {
    try {
      const { bfree, bsize } = statfsSync(this.#folder);
      return bfree * bsize;
    } catch {
      // Someone cleared the temporary folder. That fails the command, and must not crash the worker from a timer.
      return this.#free;
    }
  }
}
