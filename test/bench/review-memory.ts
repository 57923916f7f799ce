import { processTree, procFile } from "../support/command.ts";
import { type Benchmark, interleaved } from "./benchmark.ts";
import { changeOf, withInstantReview } from "./instant-review.ts";

const SAMPLE_MS = 50;

/** The proportional set size counts a page that processes share only once. */
function megabytesOf(root: number): number {
  const sizes = processTree(root).map((pid) => Number(/^Pss:\s+(\d+)/m.exec(procFile(pid, "smaps_rollup"))?.[1] ?? 0));
  return (sizes.reduce((sum, size) => sum + size) * 1024) / 1e6;
}

export const reviewMemory: Benchmark = {
  name: "review_memory",
  what: "peak of all processes, 200,000 lines",
  against: "40 lines",
  unit: "MB",
  target: "under 1,000 MB",
  meetsTarget: ({ measured }) => measured < 1000,
  run: (context) =>
    withInstantReview(context, ({ review }) => {
      const peakOf = (folder: string) => async () => {
        const samples: number[] = [];
        let timer: NodeJS.Timeout;
        await review(folder, (pid) => {
          timer = setInterval(() => samples.push(megabytesOf(pid)), SAMPLE_MS);
        }).finally(() => clearInterval(timer));
        return Math.max(...samples);
      };
      return interleaved(1, peakOf(changeOf(context, 200_000)), peakOf(changeOf(context, 40)));
    }),
};
