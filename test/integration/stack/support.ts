import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll } from "@jest/globals";
import { readIfPresent } from "../../../infra/system/files.ts";
import { identify } from "../../../infra/system/processes.ts";

const folders: string[] = [];
afterAll(() => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true });
});

/** Made with mode 0700. */
export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "assay-stack-"));
  folders.push(folder);
  return folder;
}

export const quiet = () => {};

export async function until(condition: () => unknown) {
  while (!condition()) await sleep(10);
}

export function startNode(args: string[], options = {}) {
  const child = spawn(process.execPath, args, options);
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].on("data", (chunk) => {
      output[name] += chunk;
    });
  }
  return { child, output, done: once(child, "close").then(([status]) => ({ status, ...output })) };
}

/** Runs code in a process of its own, with the bundle that the test script itself uses as `stack`. */
export function startWithStack(code: string, env = process.env) {
  const bundle = new URL("../../../dist/.build/stack.js", import.meta.url).href;
  return startNode(["--input-type=module", "--eval", `import * as stack from "${bundle}"; ${code}`], { env });
}

export function descendantsOf(parent: number): string[] {
  return readdirSync("/proc")
    .filter((pid) => readIfPresent(`/proc/${pid}/status`)?.includes(`\nPPid:\t${parent}\n`))
    .flatMap((pid) => [identify(Number(pid)) ?? [], descendantsOf(Number(pid))].flat());
}

export const pidIn = (file: string) => Number.parseInt(readIfPresent(file) ?? "", 10);
