import { spawn } from "node:child_process";
import { once } from "node:events";
import { pipeline, Readable } from "node:stream";
import { UserError } from "../../domain/errors.ts";
import { signalGroup } from "../system/processes.ts";

export interface GitOptions {
  cwd?: string;
  input?: string | Buffer | Readable;
  /** Added to an environment that reads none of the machine's git configuration. */
  env?: NodeJS.ProcessEnv;
  /** Exit codes besides 0 that are not failures. */
  okCodes?: number[];
  /** Fails when git reports an error, whatever its exit code. Some commands exit normally on an unreadable object. */
  isStrict?: boolean;
  /** When it aborts, git is killed with all that it has started. */
  timeout?: AbortSignal;
}

export class GitError extends Error {
  constructor(
    readonly command: string,
    readonly stderr: string,
  ) {
    super(`git ${command} failed: ${stderr}`);
  }

  /** Git's own explanation on one line, without its hints. */
  get reason(): string {
    const lines = this.stderr.split("\n").map((line) => line.trim());
    const explaining = lines.filter((line) => line !== "" && !line.startsWith("hint:"));
    return explaining
      .join(" ")
      .replace(/\b(fatal|error): /g, "")
      .slice(0, 500);
  }
}

const ISOLATED_ENV = {
  LC_ALL: "C",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_ATTR_NOSYSTEM: "1",
  GIT_TERMINAL_PROMPT: "0",
  GIT_OPTIONAL_LOCKS: "0",
  GIT_NO_REPLACE_OBJECTS: "1",
  // Otherwise glibc grows and shrinks the heap for each object that git compresses, which doubles the time.
  MALLOC_TOP_PAD_: "4194304",
};
const SETTINGS = ["core.hooksPath=/dev/null", "core.fsmonitor=false", "gc.auto=0", "maintenance.auto=false"];
const TOO_SLOW = "it did not answer in time";
const MAX_STDERR = 8000;

/** A shortage of processes or file descriptors may pass, so only a git that is missing is the user's to fix. */
function throwSpawnError(error: NodeJS.ErrnoException): never {
  const message = `git could not be run (${error.message}).`;
  if (error.code === "ENOENT" || error.code === "EACCES") throw new UserError(`${message} Install git and try again.`);
  throw new Error(`${message} Check this machine's limits on processes and open files.`);
}

/** Yields git's output as it comes. `args` may start with `-c` settings. */
export async function* gitStream(args: string[], options: GitOptions = {}): AsyncGenerator<Buffer> {
  const { timeout } = options;
  const command = args.find((arg) => /^[a-z][a-z-]*$/.test(arg)) ?? "";
  if (timeout?.aborted) throw new GitError(command, TOO_SLOW);
  const child = spawn("git", [...SETTINGS.flatMap((setting) => ["-c", setting]), ...args], {
    cwd: options.cwd,
    env: { PATH: process.env.PATH, ...ISOLATED_ENV, ...options.env },
    detached: timeout !== undefined,
  });
  const ended = new Promise<number | null>((resolve) => child.on("error", () => resolve(null)).on("close", resolve));
  await once(child, "spawn").catch(throwSpawnError);
  // Ssh and git's helper for HTTP outlive git itself, and would hold its output open for as long as their connection.
  const expire = () => {
    // A shared ssh connection has left the group, and may still hold this.
    child.stderr.destroy();
    if (child.pid) signalGroup(child.pid, "SIGTERM");
  };
  timeout?.addEventListener("abort", expire);
  if (timeout?.aborted) expire();
  let stderr = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    stderr = (stderr + text).slice(-MAX_STDERR);
  });
  // Git may exit without reading its input; its exit code tells why.
  child.stdin.on("error", () => {});
  if (options.input instanceof Readable) pipeline(options.input, child.stdin, () => {});
  else child.stdin.end(options.input);
  try {
    yield* child.stdout;
    const code = await ended;
    const isAnswer = code === 0 || (code !== null && options.okCodes?.includes(code));
    if (isAnswer && !(options.isStrict && /^(error|fatal): /m.test(stderr))) return;
    throw new GitError(command, timeout?.aborted ? TOO_SLOW : stderr.trim());
  } finally {
    timeout?.removeEventListener("abort", expire);
    child.kill();
  }
}

export async function gitBytes(args: string[], options?: GitOptions): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of gitStream(args, options)) chunks.push(chunk);
  return Buffer.concat(chunks);
}

/** The output without its final newline. */
export async function git(args: string[], options?: GitOptions): Promise<string> {
  return (await gitBytes(args, options)).toString().replace(/\n$/, "");
}

/** Input for a git command that reads one item on each line, or with `-z` up to each NUL. */
export const asInput = (items: string[], end: "\n" | "\0" = "\n") => items.map((item) => item + end).join("");

export function objectFormatOf(sha: string): string {
  return sha.length === 64 ? "sha256" : "sha1";
}
