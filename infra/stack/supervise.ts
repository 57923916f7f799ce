import { spawn } from "node:child_process";
import { rmSync } from "node:fs";
import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { UserError } from "../../domain/errors.ts";
import { recordProcess, signalGroup } from "../system/processes.ts";

export interface Command {
  title: string;
  path: string;
  args: string[];
  cwd: string;
  /** The whole environment, so that the user's keys and service settings stay out. */
  env: Record<string, string>;
  user?: { uid: number; gid: number } | undefined;
  /** Becomes the child's descriptor 3. `ipc` is a channel for `sendSocket`. */
  fd?: number | "ipc";
  pidFile: string;
  stopSignal: NodeJS.Signals;
  /** Sent if Assay itself dies. */
  orphanSignal: NodeJS.Signals;
}

type Probe = () => Promise<boolean>;

export interface Supervised {
  /** Settles once the process is gone. */
  exit: Promise<{ status: number | null; output: string }>;
  /** Resolves with a message only if the process ends without being asked to. */
  ended: Promise<string>;
  /** Waits for the output to match, or for a probe to pass. Otherwise it stops the process and rejects. */
  ready(condition: RegExp | Probe, signal?: AbortSignal): Promise<void>;
  /** Passes a connection to the process over IPC, with a message about it. */
  sendSocket(message: object, socket: Socket): void;
  stop(): Promise<void>;
}

const START_TIMEOUT_MS = 120_000;
const STOP_TIMEOUT_MS = 10_000;
const PROBE_INTERVAL_MS = 10;
/** Room for the cause of a crash and the stack trace after it. Temporal crashes when it loses its port. */
const MAX_OUTPUT_LENGTH = 100_000;
const GO_STACK_TRACE = /^goroutine \d+ .*/ms;

/** Signals a process group if we die, however that happens: its input is a pipe from us. Returns a function that cancels it. */
export function startWatchdog(pid: number, signal: NodeJS.Signals) {
  const script = `read _; kill -s ${signal.slice("SIG".length)} -- -${pid}`;
  const watchdog = spawn("/bin/sh", ["-c", script], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
    cwd: "/",
    env: {},
  });
  const gone = new Promise((resolve) => watchdog.on("exit", resolve).on("error", resolve));
  return () => {
    watchdog.kill("SIGKILL");
    return gone;
  };
}

export function lastLines(output: string): string {
  const text = stripVTControlCharacters(output).replace(GO_STACK_TRACE, "");
  return text.trim().split("\n").slice(-4).join(" ").replace(/\s+/g, " ").slice(-600);
}

/** A service that ended or hung before it was ready. */
export class StartError extends UserError {
  readonly output: string;

  constructor(title: string, output: string) {
    super(`${title} did not start: ${lastLines(output) || "it gave no reason"}`);
    this.output = output;
  }
}

/** Runs a command in a process group of its own, so that Ctrl-C reaches only Assay, which then stops things in order. */
export function supervise(command: Command): Supervised {
  const child = spawn(command.path, command.args, {
    cwd: command.cwd,
    env: { PATH: "/usr/bin:/bin", LC_ALL: "C", ...command.env },
    stdio: ["ignore", "pipe", "pipe", command.fd ?? "ignore"],
    detached: true,
    ...command.user,
  });
  const { pid } = child;
  const cancelWatchdog = pid ? startWatchdog(pid, command.orphanSignal) : undefined;
  if (pid) recordProcess(command.pidFile, pid);

  let output = "";
  let onOutput = () => {};
  let stopping = false;
  const collect = (text: unknown) => {
    output += text;
    onOutput();
    output = output.slice(-MAX_OUTPUT_LENGTH);
  };
  child.stdout?.on("data", collect);
  child.stderr?.on("data", collect);
  child.on("error", collect);
  // Its children would otherwise hold its pipes open.
  child.on("exit", () => pid && !stopping && signalGroup(pid, "SIGKILL"));

  const exit = new Promise<number | null>((resolve) => child.on("close", resolve)).then(async (status) => {
    await cancelWatchdog?.();
    rmSync(command.pidFile, { force: true });
    return { status, output };
  });

  const isRunning = () => child.exitCode === null && child.signalCode === null;

  async function stop(): Promise<void> {
    stopping = true;
    // To the group, since bubblewrap passes no signal on.
    if (pid && isRunning()) signalGroup(pid, command.stopSignal);
    const timer = setTimeout(() => pid && signalGroup(pid, "SIGKILL"), STOP_TIMEOUT_MS);
    await exit;
    clearTimeout(timer);
  }

  function waitForOutput(pattern: RegExp): Promise<boolean> {
    return new Promise((resolve) => {
      onOutput = () => pattern.test(output) && resolve(true);
    });
  }

  async function waitForProbe(probe: Probe): Promise<boolean> {
    while (isRunning()) {
      if (await probe()) return true;
      await sleep(PROBE_INTERVAL_MS);
    }
    return false;
  }

  async function ready(condition: RegExp | Probe, signal?: AbortSignal): Promise<void> {
    const timer = setTimeout(stop, START_TIMEOUT_MS);
    signal?.addEventListener("abort", stop);
    if (signal?.aborted) void stop();
    const outcome = await Promise.race([
      condition instanceof RegExp ? waitForOutput(condition) : waitForProbe(condition),
      exit,
    ]);
    onOutput = () => {};
    clearTimeout(timer);
    signal?.removeEventListener("abort", stop);
    if (outcome === true && !stopping) return;
    await exit;
    signal?.throwIfAborted();
    throw new StartError(command.title, output);
  }

  const ended = new Promise<string>((resolve) => {
    void exit.then(({ status }) => {
      if (!stopping)
        resolve(`${command.title} stopped (${child.signalCode ?? `exit ${status}`}): ${lastLines(output)}`);
    });
  });
  const sendSocket: Supervised["sendSocket"] = (message, socket) =>
    void child.send(message, socket, (error) => error && socket.destroy());
  return { exit, ended, ready, sendSocket, stop };
}
