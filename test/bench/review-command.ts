import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { plainEnvironment } from "../support/command.ts";
import { type Benchmark, interleaved, timed } from "./benchmark.ts";
import { changeOf, withInstantReview } from "./instant-review.ts";
import { built } from "./program.ts";

export const reviewCommand: Benchmark = {
  name: "review",
  what: "the whole command, 40 lines, no keeper",
  against: "services, worker, checkout, agent",
  unit: "ms",
  target: "at most 2x",
  meetsTarget: ({ measured, baseline }) => measured <= 2 * baseline,
  async run(context) {
    const program = await built("review-floor");
    const [folder, home] = [changeOf(context, 40), context.repos.folder()];
    return withInstantReview(context, ({ review, modelUrl }) => {
      const floor = async () => {
        const args = [program, home, folder, modelUrl];
        return Number((await promisify(execFile)(process.execPath, args, { env: plainEnvironment() })).stdout);
      };
      return interleaved(5, () => timed(() => review(folder)), floor);
    });
  },
};
