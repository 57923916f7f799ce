import { type Benchmark, interleaved, timed } from "./benchmark.ts";
import { changeOf, withInstantReview } from "./instant-review.ts";

export const reviewScaling: Benchmark = {
  name: "review_scaling",
  what: "the whole command, 200,000 lines",
  against: "20,000 lines",
  unit: "ms",
  target: "at most 10x",
  meetsTarget: ({ measured, baseline }) => measured <= 10 * baseline,
  run: (context) =>
    withInstantReview(context, ({ review }) => {
      const timeOf = (folder: string) => () => timed(() => review(folder));
      return interleaved(1, timeOf(changeOf(context, 200_000)), timeOf(changeOf(context, 20_000)));
    }),
};
