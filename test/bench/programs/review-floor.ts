// Does only what no review can avoid, one step after another, and prints the milliseconds since the process began.
import { join } from "node:path";
import { DefaultLogger, NativeConnection, Runtime, Worker } from "@temporalio/worker";
import { git } from "../../../infra/git/git.ts";
import { openJail } from "../../../infra/jail/open-jail.ts";
import { startScratchStack } from "../../../infra/stack/scratch-stack.ts";
import { packageRoot } from "../../../infra/system/files.ts";
import { runBareAgent } from "../bare-agent.ts";

const [home, repository, modelUrl] = process.argv.slice(2);
const quiet = () => {};

const stack = await startScratchStack(home, quiet);
try {
  Runtime.install({ logger: new DefaultLogger("ERROR") });
  await Worker.create({
    connection: await NativeConnection.connect({ address: stack.temporalAddress }),
    taskQueue: "floor",
    workflowBundle: { codePath: join(packageRoot, "dist/workflows.js") },
  });
  await runBareAgent(await openJail(quiet), modelUrl, async (folder) => {
    await git(["clone", "--quiet", "--no-hardlinks", repository, folder]);
  });
  process.stdout.write(String(performance.now()));
} finally {
  await stack.stop();
}
process.exit();
