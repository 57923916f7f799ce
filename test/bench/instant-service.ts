import { setTimeout as sleep } from "node:timers/promises";
import { createPull } from "../../api/use-cases/pulls.ts";
import { sync } from "../../api/use-cases/repositories.ts";
import type { Services } from "../../app/services.ts";
import { withScratchService } from "../../cli/demo/scratch-service.ts";
import { isActive } from "../../domain/run.ts";
import { runs } from "../../infra/db/schema/tasks.ts";
import { type ScratchStack, startScratchStack } from "../../infra/stack/scratch-stack.ts";
import { answer, type StandInProvider, startProvider } from "../support/provider.ts";
import type { Context } from "./benchmark.ts";

const POLL_MS = 20;

export interface InstantService {
  services: Services;
  stack: ScratchStack;
  provider: StandInProvider;
  /** Tells the service of a push, and waits until its review is posted. */
  reviewPush(): Promise<void>;
}

/** Lends out the service once it has reviewed the branch `feature`, with a model that answers at once. */
export async function withInstantService<T>(
  { repos }: Context,
  folder: string,
  use: (service: InstantService) => Promise<T>,
): Promise<T> {
  const provider = await startProvider({ script: () => ({ text: answer() }) });
  const stack = await startScratchStack(repos.folder(), () => {});
  const settings = { provider: "anthropic", verify: false, analyzers: false } as const;
  return withScratchService(stack, { folder, modelUrl: provider.url, settings }, async (service) => {
    const { services, caller, repository } = service;
    let reviews = 0;
    async function nextReview() {
      const number = ++reviews;
      for (const deadline = Date.now() + 120_000; Date.now() < deadline; await sleep(POLL_MS)) {
        const all = await services.db.select({ number: runs.number, state: runs.state }).from(runs);
        const state = all.find((run) => run.number === number)?.state ?? "queued";
        if (state === "ready") return;
        if (!isActive(state)) break;
      }
      throw new Error(`Review ${number} was not posted.`);
    }
    await createPull(services, caller, { ...repository, body: { title: "Values", head: "feature", base: "main" } });
    await nextReview();
    return use({ services, stack, provider, reviewPush: () => sync(services, caller, repository).then(nextReview) });
  }).finally(() => Promise.all([stack.stop(), provider.close()]));
}
