import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { build } from "esbuild";
import { packageRoot } from "../../infra/system/files.ts";
import { plainEnvironment } from "../support/command.ts";

/** Bundles one of `programs/` and returns its path. */
export async function built(name: string): Promise<string> {
  const outfile = join(packageRoot, `dist/.build/${name}.js`);
  const entryPoints = [join(packageRoot, `test/bench/programs/${name}.ts`)];
  await build({ entryPoints, outfile, bundle: true, platform: "node", format: "esm", packages: "external" });
  return outfile;
}

export interface Program {
  pid: number;
  /** The first group of the pattern that told of its start. */
  found: string;
  stop(): Promise<void>;
}

/** Starts Node, and waits until its output matches `ready`. */
export async function startNode(args: string[], ready: RegExp, env: NodeJS.ProcessEnv = {}): Promise<Program> {
  const child = spawn(process.execPath, args, {
    env: { ...plainEnvironment(), ...env },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const ended = once(child, "exit");
  let output = "";
  for await (const piece of child.stdout.iterator({ destroyOnReturn: false })) {
    output += piece;
    if (ready.test(output)) break;
  }
  if (!ready.test(output)) throw new Error(`${args.join(" ")} ended before it was ready:\n${output}`);
  child.stdout.resume();
  return {
    pid: child.pid,
    found: ready.exec(output)[1],
    async stop() {
      child.kill();
      await ended;
    },
  };
}

export type Keep = <T extends { stop(): Promise<unknown> }>(starting: Promise<T>) => Promise<T>;

/** Whatever `use` passes to `keep` is stopped afterwards, the latest first. */
export async function stoppingAfter<T>(use: (keep: Keep) => Promise<T>): Promise<T> {
  const started = [];
  try {
    return await use(async (starting) => {
      started.unshift(await starting);
      return starting;
    });
  } finally {
    for (const each of started) await each.stop();
  }
}
