import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { packageRoot } from "../../infra/system/files.ts";
import { shellEnvironment } from "./command.ts";

/** Each release's commit in this repository. */
export const RELEASES = { "0.1.0": "95091da" };

/** Builds a commit in an empty folder, with the packages that it locked. Returns its `assay`. */
export async function buildRelease(commit: string, cwd: string): Promise<string> {
  const run = (program: string, ...args: string[]) =>
    promisify(execFile)(program, args, { cwd, env: shellEnvironment() });
  await run("git", "clone", "--quiet", "--no-checkout", packageRoot, ".");
  await run("git", "switch", "--quiet", "--detach", commit);
  await run("npm", "ci", "--include=dev", "--prefer-offline");
  return join(cwd, "dist/cli.js");
}
