import { randomUUID } from "node:crypto";
import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "@jest/globals";
import { bundleWorkflowCode, DefaultLogger } from "@temporalio/worker";
import { build } from "esbuild";
import { packageRoot } from "../../../infra/system/files.ts";
import { startNode, temporaryFolder, until } from "../../integration/stack/support.ts";
import { procFile } from "../../support/command.ts";
import { temporalAddress } from "../../support/stack.ts";

/** By default the SDK takes five seconds in workflow code for a deadlock. */
const FREEZE_MS = 6000;

/**
 * Workflow code runs for microseconds, so a signal from outside would miss it. This workflow stops its own process,
 * which it reaches through a global that the SDK lends it, and then works long enough for an overdue timer to fire.
 */
const WORKFLOW = `
  export async function freezing() {
    const host = URL.constructor("return process")();
    host.kill(host.pid, "SIGSTOP");
    const resumed = host.uptime();
    while (host.uptime() < resumed + 0.5);
    return "finished";
  }
`;

const WORKER = `
  import { Client } from "@temporalio/client";
  import { NativeConnection } from "@temporalio/worker";
  import { createLog } from "./infra/system/log.ts";
  import { createWorker, installRuntime } from "./worker/create-worker.ts";

  const [address, taskQueue] = process.argv.slice(2);
  const log = createLog("silent");
  installRuntime(log);
  const connection = await NativeConnection.connect({ address });
  const worker = await createWorker({ connection, namespace: "default", taskQueue, activities: {}, log });
  const options = { taskQueue, workflowId: taskQueue, workflowTaskTimeout: "2m" };
  console.log(await worker.runUntil(new Client({ connection }).workflow.execute("freezing", options)));
  await connection.close();
`;

/** Assay's own worker, in a package whose only workflow is the one above. */
async function buildWorker() {
  const root = temporaryFolder();
  const [outfile, workflowsPath] = [join(root, "dist/worker.mjs"), join(root, "workflows.js")];
  writeFileSync(join(root, "package.json"), "{}");
  writeFileSync(workflowsPath, WORKFLOW);
  symlinkSync(join(packageRoot, "node_modules"), join(root, "node_modules"));
  const stdin = { contents: WORKER, resolveDir: packageRoot };
  await build({ stdin, outfile, bundle: true, platform: "node", format: "esm", packages: "external" });
  const { code } = await bundleWorkflowCode({ workflowsPath, logger: new DefaultLogger("ERROR") });
  writeFileSync(join(root, "dist/workflows.js"), code);
  return outfile;
}

test("a worker that is frozen inside workflow code goes on from there when it thaws", async () => {
  const { child, done } = startNode([await buildWorker(), temporalAddress, randomUUID()]);
  const isFrozen = () => child.exitCode === null && procFile(child.pid, "status").includes("stopped");
  try {
    await until(() => child.exitCode !== null || isFrozen());
    expect(isFrozen()).toBe(true);
    await sleep(FREEZE_MS);
    child.kill("SIGCONT");
    await until(() => child.exitCode !== null || isFrozen());
    // Workflow code that was cut off is run again, and so freezes again.
    expect(isFrozen()).toBe(false);
    expect(await done).toMatchObject({ status: 0, stdout: "finished\n" });
  } finally {
    child.kill("SIGKILL");
  }
});
