import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { root } from "./root.js";
import { fail, setUp } from "./set-up.js";

if (process.getuid?.() !== 0) fail(new Error("These tests start a Docker engine of their own. Run them as root."));
await setUp();

const node = ["--experimental-vm-modules", "--disable-warning=ExperimentalWarning"];
const jest = [join(root, "node_modules/jest/bin/jest.js"), "--testMatch=<rootDir>/test/docker/*.test.ts"];
const { status } = spawnSync(process.execPath, [...node, ...jest, ...process.argv.slice(2)], {
  cwd: root,
  // Each test names the engine that it started. One that forgot would find no other.
  env: { ...process.env, DOCKER_HOST: "unix:///dev/null/docker.sock" },
  stdio: "inherit",
});
process.exitCode = status ?? 2;
