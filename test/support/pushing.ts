import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { packageRoot } from "../../infra/system/files.ts";
import { plainEnvironment } from "./command.ts";
import type { Files, repositories } from "./repository.ts";

/** A clone whose `main` is on a bare `origin`, and ways to run commands in it as a person would. */
export function cloneWithRemote(repos: ReturnType<typeof repositories>, files: Files, env: NodeJS.ProcessEnv = {}) {
  const remote = repos.create("--bare");
  const clone = repos.create();
  clone.commit(files, "Start");
  clone.git("remote", "add", "origin", remote.folder);
  clone.git("push", "--quiet", "origin", "main");
  const globalConfig = join(repos.folder(), "gitconfig");

  async function run([program, ...args]: string[], { cwd = clone.folder, ...extra }: NodeJS.ProcessEnv = {}) {
    const isolated = { GIT_CONFIG_GLOBAL: globalConfig, GIT_CONFIG_NOSYSTEM: "1" };
    const child = spawn(program, args, { cwd, env: { ...plainEnvironment(), ...isolated, ...env, ...extra } });
    child.stdin.end();
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
    return { code, output: stdout + stderr };
  }
  return {
    remote,
    clone,
    globalConfig,
    run,
    hook: (...args: string[]) => run([process.execPath, join(packageRoot, "dist/cli.js"), "hook", ...args]),
    push: (...args: string[]) => run(["git", "push", ...args]),
  };
}
