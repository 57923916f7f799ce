import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { importBuilt } from "./bundles.js";
import { runJest } from "./jest.js";
import { progress } from "./root.js";
import { fail, setUpForDevelopment } from "./set-up.js";
import { PRODUCT } from "./targets.js";

const needsDocker = process.argv.some((argument) => argument.includes("<rootDir>/test/environments/"));

/** One engine for all the tests of environments. Without it, only those of the Docker jail fail. */
async function startDocker() {
  const { startDockerEngine } = await importBuilt("docker");
  return startDockerEngine({ hasToolchains: true }).catch((error) => progress(`No Docker engine: ${error.message}`));
}

async function test(home, signal) {
  const { ensureBubblewrap, startScratchStack } = await importBuilt("stack");
  await ensureBubblewrap(progress, signal);
  const stack = await startScratchStack(home, progress, signal);
  let docker;
  try {
    if (needsDocker) docker = await startDocker();
    const env = {
      ASSAY_TEST_DATABASE_URL: stack.databaseUrl,
      ASSAY_TEST_TEMPORAL_ADDRESS: stack.temporalAddress,
      ASSAY_TEST_DOCKER_HOST: docker?.host,
      // Where bubblewrap fails, no test may fall back on this machine's own engine.
      DOCKER_HOST: `unix://${join(home, "no-docker.sock")}`,
    };
    return await runJest(env, signal);
  } finally {
    await Promise.all([stack.stop(), docker?.stop()]);
  }
}

await setUpForDevelopment([...Object.keys(PRODUCT), "stack", ...(needsDocker ? ["docker"] : [])]);

const interruption = new AbortController();
for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => interruption.abort());
const home = mkdtempSync(join(tmpdir(), "assay-tests-"));
process.on("exit", () => rmSync(home, { recursive: true, force: true }));
process.exitCode = await test(home, interruption.signal).catch(fail);
