import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { MockActivityEnvironment } from "@temporalio/testing";
import { setUpEnvironment } from "../../activities/environment/set-up.ts";
import { openCodeRunner } from "../../activities/evidence/code-runner.ts";
import { addLocalRepository } from "../../infra/db/local-review.ts";
import { findSetUp } from "../../infra/db/run-data.ts";
import { createRun, createTask, getRunScope } from "../../infra/db/runs.ts";
import { pulls } from "../../infra/db/schema/pulls.ts";
import { LayerStore } from "../../infra/environments/layer-store.ts";
import { Remote } from "../../infra/git/remote.ts";
import type { Jail } from "../../infra/jail/jail.ts";
import { createLog } from "../../infra/system/log.ts";
import { freshDatabase } from "./database.ts";
import { TestRepository } from "./repository.ts";

/**
 * Sets repositories up and runs their code through the product's own steps, with no workflow and no model.
 * `limits` replace those of each set-up's jail. Pass `close` to `afterAll`.
 */
export async function openEnvironments(jail: Jail, { limits = {} } = {}) {
  const scratch = mkdtempSync(join(tmpdir(), "assay-environments-"));
  const { db, close } = await freshDatabase();
  const repositoryRows = new Map();
  let numbers = 0;
  /** The spec of each set-up's jail, in order. */
  const setUps = [];

  /** What a worker has, on a machine with an empty home. */
  function newWorker() {
    const home = mkdtempSync(join(scratch, "home-"));
    const run = (spec) => {
      if (!spec.keepLayerIn) return jail.run(spec);
      setUps.push(spec);
      return jail.run({ ...spec, limits: { ...spec.limits, ...limits } });
    };
    return {
      db,
      jail: { run, toolchainVersions: (toolchains) => jail.toolchainVersions(toolchains) },
      log: createLog(process.env.ASSAY_LOG_LEVEL || "silent"),
      dataFolder: home,
      layerStore: new LayerStore(home, 2 ** 34),
      publicUrl: null,
      remoteOf: async ({ url }) => new Remote(url),
      authorWrites: async (_repository, pull) => pull.authorWrites,
    };
  }
  const firstWorker = newWorker();

  async function addRepository(url) {
    const row = await addLocalRepository(db, { id: randomUUID(), url });
    // Names are unique, and the command line has only one.
    await db.execute(`update repositories set name = id, slug = id where id = '${row.id}'`);
    return row;
  }

  /** Opens a pull request from `head` into `base`, both as git names them, and starts a run on it. */
  async function open({ folder }: { folder: string }, options = {}) {
    const { base = "main", head = "HEAD", authorWrites = true, seconds = 1800, environment = "auto" } = options;
    const [baseSha, headSha] = new TestRepository(folder).git("rev-parse", base, head).split("\n");
    if (!repositoryRows.has(folder)) repositoryRows.set(folder, addRepository(folder));
    const repository = await repositoryRows.get(folder);
    const change = { title: "Change", author: "ada", authorWrites, baseRef: base, baseSha, headRef: head, headSha };
    const [pull] = await db
      .insert(pulls)
      .values({ ...change, repositoryId: repository.id, number: ++numbers })
      .returning();
    const task = await createTask(db, pull, "review");
    const { id } = await createRun(
      db,
      { repository, pull, task },
      { reason: "review", config: { seconds, environment } },
    );
    const activity = new MockActivityEnvironment();
    let transcript = "";
    const onOutput = (_stream, text) => {
      transcript += text;
    };
    return {
      pull,
      transcript: () => transcript,
      cancel: () => activity.cancel(),
      /** The set-up step. Returns what it stored. */
      async setUp(worker = firstWorker) {
        await activity.run(setUpEnvironment, { ...worker, observer: { onOutput } }, id);
        return findSetUp(db, id);
      },
      /** Runs the build and a command in a fresh jail with no network. `on` is "head", "base" or `{ commit }`. */
      run: (command, { worker = firstWorker, ...run } = {}) =>
        activity.run(async () => {
          const runner = await openCodeRunner({ ...worker, observer: { onOutput } }, await getRunScope(db, id));
          return runner.run({ command, on: "head", seconds: 300, ...run });
        }),
    };
  }

  return {
    db,
    setUps,
    newWorker,
    open,
    /** Opens a pull request and sets it up. `result` is what the step stored, with any `problem`. */
    async setUp(repository: { folder: string }, options = {}) {
      const change = await open(repository, options);
      return { ...change, result: await change.setUp() };
    },
    async close() {
      await close();
      rmSync(scratch, { recursive: true, force: true });
    },
  };
}
