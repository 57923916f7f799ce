import type { JailLimits, JailStop } from "../jail.ts";
import type { DiskGauge } from "./disk-gauge.ts";
import { processTree, usesMoreMemory } from "./process-tree.ts";

const INTERVAL_MS = 200;

/** Polls the jail, and calls `stop` when it exceeds a limit. Returns a function that ends the polling. */
export function watchLimits(
  initPid: number,
  limits: JailLimits,
  disk: DiskGauge,
  stop: (reason: JailStop) => void,
): () => Promise<void> {
  const deadline = performance.now() + limits.seconds * 1000;
  let measuring: Promise<void> | undefined;
  const timer = setInterval(() => {
    const tree = processTree(initPid);
    if (performance.now() > deadline) stop("time");
    else if (tree.flat().length > limits.processes) stop("processes");
    else if (usesMoreMemory(tree, limits.memoryBytes)) stop("memory");
    else if (disk.isDue()) {
      measuring ??= disk.isOver(tree).then((over) => {
        measuring = undefined;
        if (over) stop("disk");
      });
    }
  }, INTERVAL_MS);
  return async () => {
    clearInterval(timer);
    await measuring;
  };
}
