import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { constants, openSync, readSync, unlinkSync } from "node:fs";
import { Socket } from "node:net";
import { exitStatus } from "../domain/exit-status.ts";
import { JAIL_PATHS, type JailJob } from "../domain/jail-protocol.ts";

const STREAMS = ["stdout", "stderr"] as const;
type Stream = (typeof STREAMS)[number];
type OnOutput = (stream: Stream, piece: Buffer) => void;

const MAX_PIPE_BYTES = 1024 * 1024;
const pipePath = (stream: Stream) => `/tmp/${stream}`;

function openPipe(stream: Stream, onOutput: OnOutput) {
  const readEnd = openSync(pipePath(stream), constants.O_RDONLY | constants.O_NONBLOCK);
  const writeEnd = openSync(pipePath(stream), constants.O_WRONLY);
  unlinkSync(pipePath(stream));
  const reader = new Socket({ fd: readEnd, writable: false }).on("data", (piece) => onOutput(stream, piece));
  /** Takes what the pipe holds now. Its end may never come, since a background child can keep it open. */
  function drain(): void {
    const rest = Buffer.allocUnsafe(MAX_PIPE_BYTES);
    try {
      onOutput(stream, rest.subarray(0, readSync(readEnd, rest)));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
    }
    reader.pause();
  }
  return { writeEnd, drain };
}

/** Returns the command's exit status. */
export async function runCommand(
  { command, hasPrompt, seconds }: Pick<JailJob, "command" | "hasPrompt"> & { seconds?: number },
  env: NodeJS.ProcessEnv,
  onOutput: OnOutput,
): Promise<number> {
  // Node's own "pipes" are sockets, on which `echo > /dev/stderr` fails.
  execFileSync("mkfifo", STREAMS.map(pipePath));
  const pipes = STREAMS.map((stream) => openPipe(stream, onOutput));
  const child = spawn("/bin/bash", ["-c", "--", command], {
    cwd: JAIL_PATHS.clone,
    env,
    detached: true,
    stdio: [hasPrompt ? openSync(JAIL_PATHS.prompt, "r") : "ignore", ...pipes.map((pipe) => pipe.writeEnd)],
  });
  function stop(): void {
    onOutput("stderr", Buffer.from(`Stopped after ${seconds} seconds.\n`));
    killGroup(child.pid);
  }
  const timer = seconds && setTimeout(stop, seconds * 1000);
  await once(child, "exit");
  clearTimeout(timer);
  killGroup(child.pid);
  for (const pipe of pipes) pipe.drain();
  return exitStatus(child);
}

export function killGroup(leader: number | undefined): void {
  try {
    if (leader) process.kill(-leader, "SIGKILL");
  } catch {
    // The group is already gone.
  }
}
