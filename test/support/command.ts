import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { UPSTREAM_VARIABLES } from "../../domain/providers.ts";
import { packageRoot, readIfPresent } from "../../infra/system/files.ts";

export interface CommandResult {
  code: number | null;
  stdout: string;
  stderr: string;
}

const INHERITED = ["PATH", "HOME", "TMPDIR", "XDG_CACHE_HOME", "ASSAY_CACHE", "DOCKER_HOST"];

/** So that a test whose change has a Python file, a script or a workflow needs no registry. */
export const NO_EXTRA_ANALYZERS = { ASSAY_EXTRA_ANALYZERS: "none" };

/** So that a command leaves no process behind. */
const NO_KEEPER = { ASSAY_KEEP_WARM_SECONDS: "0" };

/** Enough to find the installed programs, and none of the developer's keys. */
export function plainEnvironment(): NodeJS.ProcessEnv {
  return {
    ...Object.fromEntries(INHERITED.map((name) => [name, process.env[name]])),
    ...NO_EXTRA_ANALYZERS,
    ...NO_KEEPER,
  };
}

/** Without the settings that `npm run` passes down, which belong to the checkout. */
export function shellEnvironment(): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(([name]) => !/^(npm_|NODE_OPTIONS$)/i.test(name));
  return { ...Object.fromEntries(kept), ...NO_EXTRA_ANALYZERS, ...NO_KEEPER };
}

/** A service asks the provider about each key that is saved. Nothing can listen on port 0, so these lead nowhere. */
export const NO_PROVIDERS = Object.fromEntries(
  Object.values(UPSTREAM_VARIABLES).map((name) => [name, "http://127.0.0.1:0"]),
);

/** Starts the built `assay` in a process group of its own, as a shell would. */
export function startAssay(
  args: string[],
  env: NodeJS.ProcessEnv & { ASSAY_HOME: string },
  program = join(packageRoot, "dist/cli.js"),
  user?: { uid: number; gid: number },
) {
  const isService = ["serve", "api", "worker", undefined].includes(args[0]);
  const child = spawn(process.execPath, [program, ...args], {
    env: { ...plainEnvironment(), ...(isService && NO_PROVIDERS), ...env },
    stdio: ["ignore", "pipe", "pipe"],
    detached: true,
    ...user,
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  const ended: Promise<CommandResult> = once(child, "close").then(([code]) => ({ code, ...output }));

  async function until<T>(name: "stdout" | "stderr", find: (text: string) => T): Promise<T> {
    while (!find(output[name])) {
      const hasEnded = await Promise.race([once(child[name], "data").then(() => false), ended.then(() => true)]);
      if (hasEnded && !find(output[name])) throw new Error(`assay ended first:\n${output.stderr}`);
    }
    return find(output[name]);
  }

  return {
    /** Resolves once standard error holds the text. */
    said: (text: string) => until("stderr", (all) => all.includes(text)),
    /** Resolves with the match, once standard output has one. */
    printed: (pattern: RegExp) => until("stdout", (all) => pattern.exec(all)),
    isRunning: () => child.exitCode === null && child.signalCode === null,
    pid: child.pid,
    ended,
  };
}

/** A file of /proc, or nothing once the process has ended. */
export function procFile(pid: number, name: string): string {
  return readIfPresent(`/proc/${pid}/${name}`) ?? "";
}

/** The process and all that descend from it. */
export function processTree(root: number): number[] {
  const children = new Map<number, number[]>();
  for (const pid of readdirSync("/proc").map(Number).filter(Boolean)) {
    const parent = Number(/.*\) \S (\d+)/s.exec(procFile(pid, "stat"))?.[1]);
    children.set(parent, [...(children.get(parent) ?? []), pid]);
  }
  const below = (pid: number): number[] => [pid, ...(children.get(pid) ?? []).flatMap(below)];
  return below(root);
}
