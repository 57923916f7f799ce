import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { NativeConnection, Worker } from "@temporalio/worker";
import { checkout } from "../../infra/git/checkout.ts";
import { mirrorOf } from "../../infra/git/mirror.ts";
import { Remote } from "../../infra/git/remote.ts";
import { openJail } from "../../infra/jail/open-jail.ts";
import { packageRoot } from "../../infra/system/files.ts";
import { TestRepository } from "../support/repository.ts";
import { runBareAgent } from "./bare-agent.ts";
import { type Benchmark, interleaved, timed } from "./benchmark.ts";
import { changeOf, fileOf } from "./instant-review.ts";
import { type InstantService, withInstantService } from "./instant-service.ts";

/** A pull request gets only ten automatic reviews a day, and the opening and the warm-up take two. */
const ROUNDS = 7;

/** The activities from the event to the posted review: the pull request's until it starts the review, then the review's. */
async function stepsOfOneReview({ services }: InstantService): Promise<number> {
  const eventsOf = async (id: string) => (await services.temporal.workflow.getHandle(id).fetchHistory()).events;
  const pull = await eventsOf("sample/shop/pull/1");
  const launch = pull.findIndex((event) => event.startChildWorkflowExecutionInitiatedEventAttributes);
  const review = await eventsOf(pull[launch].startChildWorkflowExecutionInitiatedEventAttributes.workflowId);
  return [...pull.slice(0, launch), ...review].filter((event) => event.activityTaskScheduledEventAttributes).length;
}

export const reviewVsFloor: Benchmark = {
  name: "review_vs_floor",
  what: "push to posted review",
  against: "fetch, checkout, agent, empty workflow",
  unit: "ms",
  target: "at most 1.3x",
  meetsTarget: ({ measured, baseline }) => measured <= 1.3 * baseline,
  run(context) {
    const repository = new TestRepository(changeOf(context, 40));
    const base = repository.git("rev-parse", "main");
    return withInstantService(context, repository.folder, async (service) => {
      const { services, stack, provider, reviewPush } = service;
      const [jail, steps] = [await openJail(() => {}), await stepsOfOneReview(service)];
      const mirror = mirrorOf(stack.scratchFolder, "floor");
      const connection = await NativeConnection.connect({ address: stack.temporalAddress });
      const worker = await Worker.create({
        connection,
        taskQueue: "floor",
        workflowsPath: join(packageRoot, "test/bench/programs/empty-workflow.ts"),
        activities: { nothing: async () => {} },
      });
      let [pushes, head] = [0, ""];

      async function measure() {
        head = repository.commit({ "src/0/0.js": fileOf(++pushes) });
        const time = await timed(reviewPush);
        // What the service does after posting must not slow the floor.
        await services.temporal.workflow.getHandle(`sample/shop/pull/1/re-review/1.${pushes + 1}`).result();
        await sleep(300);
        return time;
      }
      async function floor() {
        await mirror.ensureCommits([head, base], async () => new Remote(repository.folder));
        await runBareAgent(jail, provider.url, (folder) => checkout(mirror, folder, head, { base }));
        await services.temporal.workflow.execute("empty", {
          taskQueue: "floor",
          workflowId: randomUUID(),
          args: [steps],
        });
      }
      return worker.runUntil(interleaved(ROUNDS, measure, () => timed(floor))).finally(() => connection.close());
    });
  },
};
