import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { root } from "./root.js";

/** Runs Jest with this process's arguments, and gives its exit status. */
export async function runJest(env, signal) {
  const nodeOptions = "--experimental-vm-modules --disable-warning=ExperimentalWarning";
  const jest = spawn(process.execPath, [join(root, "node_modules/jest/bin/jest.js"), ...process.argv.slice(2)], {
    cwd: root,
    env: { ...process.env, ...env, NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ""} ${nodeOptions}` },
    stdio: "inherit",
  });
  signal?.addEventListener("abort", () => jest.kill());
  const [status] = await once(jest, "exit");
  return status ?? 2;
}
