import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable } from "node:stream";
import { killGroup } from "../../run-command.ts";

/** How long output may stay open after the program ended, held by a child that left its process group. */
const DRAIN_MILLISECONDS = 1000;

interface Limits {
  root: string;
  seconds: number;
  /** About this much is kept from each end of each stream. */
  keepBytes: number;
  env?: NodeJS.ProcessEnv;
}

/**
 * Runs a program with no input, and ends whatever it left running in its process group.
 * `status` is its exit status, or the name of the signal that ended it.
 */
export async function execute(program: string, args: string[], limits: Limits) {
  const child = spawn(program, args, {
    cwd: limits.root,
    env: limits.env,
    detached: true,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const stdout = collect(child.stdout, limits.keepBytes);
  const stderr = collect(child.stderr, limits.keepBytes);
  let timedOut = false;
  let timer = setTimeout(() => {
    timedOut = true;
    killGroup(child.pid);
  }, limits.seconds * 1000);
  child.once("exit", () => {
    killGroup(child.pid);
    clearTimeout(timer);
    timer = setTimeout(() => {
      child.stdout.destroy();
      child.stderr.destroy();
    }, DRAIN_MILLISECONDS);
  });
  const [code, signal] = await once(child, "close").finally(() => clearTimeout(timer));
  return { stdout: stdout(), stderr: stderr(), status: (code ?? signal) as number | string, timedOut };
}

function collect(stream: Readable, keepBytes: number): () => Buffer {
  const start: Buffer[] = [];
  let startBytes = 0;
  let end = Buffer.alloc(0);
  stream.on("data", (chunk: Buffer) => {
    if (startBytes < keepBytes) {
      start.push(chunk);
      startBytes += chunk.length;
    } else {
      end = Buffer.concat([end, chunk]).subarray(-keepBytes);
    }
  });
  return () => Buffer.concat([...start, end]);
}
