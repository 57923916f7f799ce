import { TestRepository } from "../support/repository.ts";
import type { Benchmark } from "./benchmark.ts";
import { changeOf, fileOf } from "./instant-review.ts";
import { withInstantService } from "./instant-service.ts";

export const rereviewBytes: Benchmark = {
  name: "rereview_bytes",
  what: "sent after 1 of 40 files changed",
  against: "the first review",
  unit: "bytes",
  target: "at most 0.25x",
  meetsTarget: ({ measured, baseline }) => measured <= baseline / 4,
  run(context) {
    const folder = changeOf(context, 40 * 40);
    return withInstantService(context, folder, async ({ provider, reviewPush }) => {
      const sent = () => provider.requests.splice(0).reduce((sum, { bytes }) => sum + bytes, 0);
      const baseline = sent();
      new TestRepository(folder).commit({ "src/0/0.js": fileOf(40) });
      await reviewPush();
      return { measured: sent(), baseline };
    });
  },
};
