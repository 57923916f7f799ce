import { join } from "node:path";
import { listIfPresent } from "../../infra/system/files.ts";
import { startAssay } from "../support/command.ts";
import { KEEP_WARM } from "../support/keeper.ts";
import { buildRelease, RELEASES } from "../support/release.ts";
import { TestRepository } from "../support/repository.ts";
import { type Benchmark, type Context, interleaved, timed } from "./benchmark.ts";
import { changeOf, fileOf, withInstantReview } from "./instant-review.ts";

const ROUNDS = 9;
const LARGE_FILES = 5000;

const atMost = (ratio: number): Pick<Benchmark, "unit" | "target" | "meetsTarget"> => ({
  unit: "ms",
  target: `at most ${ratio}x`,
  meetsTarget: ({ measured, baseline }) => measured <= ratio * baseline,
});

const warmReview: Benchmark = {
  name: "review_warm",
  what: "the whole command, one file, warm",
  against: "release 0.1.0",
  ...atMost(0.5),
  async run(context) {
    const program = await buildRelease(RELEASES["0.1.0"], context.repos.folder());
    const folder = changeOf(context, 40);
    return withInstantReview(
      context,
      (today) =>
        withInstantReview(
          context,
          (released) =>
            interleaved(
              ROUNDS,
              () => timed(() => today.review(folder)),
              () => timed(() => released.review(folder)),
            ),
          { program },
        ),
      { env: KEEP_WARM },
    );
  },
};

/** Compares what `measure` times with a warm review of one file. */
function againstWarmReview(context: Context, measure: (review: (folder: string) => Promise<void>) => Promise<unknown>) {
  const folder = changeOf(context, 40);
  return withInstantReview(
    context,
    ({ review }) =>
      interleaved(
        ROUNDS,
        () => timed(() => measure(review)),
        () => timed(() => review(folder)),
      ),
    { env: KEEP_WARM },
  );
}

/** Runs in a home of its own, where a keeper or a server would leave its folder. */
function withoutServer(name: string, what: string, flags: string[], expectedCode: number): Benchmark {
  return {
    name,
    what,
    against: "a warm review of one file",
    ...atMost(0.35),
    run(context) {
      const [folder, home] = [changeOf(context, 40), context.repos.folder()];
      const env = { ...KEEP_WARM, ASSAY_HOME: home, ASSAY_UPSTREAM_ANTHROPIC: "http://127.0.0.1:0" };
      return againstWarmReview(context, async () => {
        const { code, stderr } = await startAssay(["review", folder, ...flags], env).ended;
        if (code !== expectedCode) throw new Error(`The command ended with ${code}:\n${stderr}`);
        const started = listIfPresent(join(home, "slots")).filter((slot) => !slot.startsWith("files-"));
        if (started.length > 0) throw new Error(`A server was started, in slots/${started[0]}`);
      });
    },
  };
}

/** Files that were just committed are loose objects, which cost more to copy than the pack of a clone. */
function largeRepository(name: string, objects: "loose" | "packed"): Benchmark {
  return {
    name,
    what: `a warm review of one file among 5,000, ${objects}`,
    against: "in an empty repository",
    ...atMost(1.5),
    run(context) {
      const files = Array.from({ length: LARGE_FILES }, (_, n) => [`lib/${n % 100}/${n}.js`, fileOf(n + 1)]);
      const folder = changeOf(context, 40, Object.fromEntries(files));
      if (objects === "packed") new TestRepository(folder).git("repack", "-adq");
      return againstWarmReview(context, (review) => review(folder));
    },
  };
}

export const dailyLoopBenchmarks = [
  warmReview,
  withoutServer("review_no_change", "the whole command, no change", ["--base", "feature"], 0),
  withoutServer("review_bad_arguments", "the whole command, an unknown --base", ["--base", "missing"], 2),
  largeRepository("review_large", "loose"),
  largeRepository("review_large_packed", "packed"),
];
