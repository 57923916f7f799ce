import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { Worker } from "@temporalio/worker";
import { packageRoot } from "../../infra/system/files.ts";
import { createLog } from "../../infra/system/log.ts";
import { installRuntime } from "../../worker/create-worker.ts";
import * as workflows from "../../workflows/index.ts";

const folder = join(packageRoot, "test/histories");
const saved = readdirSync(folder)
  .filter((name) => name.endsWith(".json"))
  .map((name) => JSON.parse(readFileSync(join(folder, name), "utf8")));

test("every workflow type has a saved history", () => {
  const types = saved.map(({ history }) => history.events[0].workflowExecutionStartedEventAttributes.workflowType.name);
  expect([...new Set(types)].sort()).toEqual(Object.keys(workflows).sort());
});

test("today's workflows replay every saved history", async () => {
  installRuntime(createLog("silent"));
  const workflowBundle = { codePath: join(packageRoot, "dist/workflows.js") };
  const results = [];
  for await (const { workflowId, error } of Worker.runReplayHistories({ workflowBundle }, saved))
    results.push({ workflowId, error: error?.message });
  expect(results).toEqual(saved.map(({ workflowId }) => ({ workflowId })));
});
