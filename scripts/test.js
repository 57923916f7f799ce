import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { importBuilt } from "./bundles.js";
import { runJest } from "./jest.js";
import { progress } from "./root.js";
import { fail, setUp } from "./set-up.js";
import { PRODUCT } from "./targets.js";

async function test(home, signal) {
  const { ensureBubblewrap, startScratchStack } = await importBuilt("stack");
  await ensureBubblewrap(progress, signal);
  const stack = await startScratchStack(home, progress, signal);
  try {
    const env = {
      ASSAY_TEST_DATABASE_URL: stack.databaseUrl,
      ASSAY_TEST_TEMPORAL_ADDRESS: stack.temporalAddress,
      // Where bubblewrap fails, no test may fall back on this machine's own engine.
      DOCKER_HOST: `unix://${join(home, "no-docker.sock")}`,
    };
    return await runJest(env, signal);
  } finally {
    await stack.stop();
  }
}

await setUp([...Object.keys(PRODUCT), "stack"]);

const interruption = new AbortController();
for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => interruption.abort());
const home = mkdtempSync(join(tmpdir(), "assay-tests-"));
process.on("exit", () => rmSync(home, { recursive: true, force: true }));
process.exitCode = await test(home, interruption.signal).catch(fail);
