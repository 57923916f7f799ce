import { answer } from "../support/provider.ts";
import type { Benchmark } from "./benchmark.ts";
import { requestsOf } from "./requests-of.ts";

export const cleanChangeRuns: Benchmark = {
  name: "clean_change_runs",
  what: "a small change with no findings",
  against: "one agent that answers at once",
  unit: "requests",
  target: "exactly 1x",
  meetsTarget: ({ measured, baseline }) => measured === baseline,
  async run(context) {
    const requests = await requestsOf(context, "anthropic", () => ({ text: answer() }));
    return { measured: requests.length, baseline: 1 };
  },
};
