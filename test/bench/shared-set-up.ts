import { setTimeout as sleep } from "node:timers/promises";
import { createPull } from "../../api/use-cases/pulls.ts";
import { type ScratchService, withScratchService } from "../../cli/demo/scratch-service.ts";
import { isActive } from "../../domain/run.ts";
import { findSetUp } from "../../infra/db/run-data.ts";
import { runs } from "../../infra/db/schema/tasks.ts";
import { runTranscript } from "../../infra/db/transcript.ts";
import { startScratchStack } from "../../infra/stack/scratch-stack.ts";
import { answer, startProvider } from "../support/provider.ts";
import type { Benchmark } from "./benchmark.ts";

const BRANCHES = Array.from({ length: 10 }, (_, index) => `change-${index}`);

/** It needs no registry, and takes long enough for the reviews to overlap. */
const PROJECT = {
  "package.json": JSON.stringify({ name: "shop", scripts: { postinstall: "sleep 5" } }),
  "package-lock.json": JSON.stringify({ lockfileVersion: 3, packages: { "": { name: "shop" } } }),
};

async function measure({ services, caller, repository }: ScratchService) {
  const { db } = services;
  const open = (head) => createPull(services, caller, { ...repository, body: { title: head, head, base: "main" } });
  await Promise.all(BRANCHES.map(open));
  for (const deadline = Date.now() + 300_000; Date.now() < deadline; await sleep(200)) {
    const ended = (await db.select().from(runs)).filter(({ state }) => !isActive(state));
    if (ended.length < BRANCHES.length) continue;
    const setUps = await Promise.all(ended.map(({ id }) => findSetUp(db, id)));
    if (!setUps.every((setUp) => setUp?.setup && !setUp.problem)) throw new Error("A review had no environment.");
    const entries = (await Promise.all(ended.map(({ id }) => runTranscript(db, id)))).flat();
    const count = (start) => entries.filter(({ text }) => text.includes(start)).length;
    if (count("Waiting for another run") === 0) throw new Error("No review waited for another's set-up.");
    return { measured: count("Setting up the environment"), baseline: ended.length };
  }
  throw new Error("Some reviews never ended.");
}

export const sharedSetUp: Benchmark = {
  name: "shared_set_up",
  what: "ten reviews at once on a new lock file",
  against: "one set-up for each review",
  unit: "set-ups",
  target: "one set-up",
  meetsTarget: ({ measured }) => measured === 1,
  async run({ repos }) {
    const repository = repos.create();
    repository.commit(PROJECT);
    for (const name of BRANCHES) {
      repository.branch(name, "main");
      repository.commit({ [`${name}.js`]: "export {};\n" });
    }
    const provider = await startProvider({ script: () => ({ text: answer() }) });
    const stack = await startScratchStack(repos.folder(), () => {});
    const settings = { provider: "anthropic", verify: false, analyzers: false, environment: "auto" } as const;
    return withScratchService(stack, { folder: repository.folder, modelUrl: provider.url, settings }, measure).finally(
      () => Promise.all([stack.stop(), provider.close()]),
    );
  },
};
