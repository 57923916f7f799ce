import { setTimeout as sleep } from "node:timers/promises";
import type Docker from "dockerode";
import { messageOf, UserError } from "../../../domain/errors.ts";

const INFO_TIMEOUT_MS = 10_000;
const PING_TIMEOUT_MS = 3000;
const MAX_OUTAGE_MS = 60_000;
const POLL_MS = 500;
const MAX_CPUS = 2;

export interface Engine {
  docker: Docker;
  image: string;
  runtime: string | undefined;
  cpus: number;
}

interface EngineInfo {
  NCPU: number;
  MemoryLimit: boolean;
  PidsLimit: boolean;
  CpuCfsQuota: boolean;
  Runtimes: Record<string, unknown>;
}

const statusOf = (error: unknown) => (error as { statusCode?: number }).statusCode;

/** For `catch`: turns the engine's answers with these statuses into undefined. */
export function ignoreStatus(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (!statuses.includes(statusOf(error) ?? 0)) throw error;
  };
}

async function getInfo(docker: Docker, signal: AbortSignal): Promise<EngineInfo> {
  // The method takes options, which its published type leaves out.
  const info: (options: object) => Promise<EngineInfo> = docker.info.bind(docker) as () => Promise<EngineInfo>;
  const late = new AbortController();
  // Node 20 can collect an `AbortSignal.timeout` that only `AbortSignal.any` refers to.
  const timer = setTimeout(() => late.abort(), INFO_TIMEOUT_MS);
  return info({ abortSignal: AbortSignal.any([signal, late.signal]) }).finally(() => clearTimeout(timer));
}

/** Returns an engine that answers, and that can hold a container to its limits. */
export async function connectEngine(env: NodeJS.ProcessEnv, signal: AbortSignal): Promise<Omit<Engine, "image">> {
  const { default: Client } = await import("dockerode");
  const socketPath = /^unix:\/\/(.+)/.exec(env.DOCKER_HOST ?? "")?.[1];
  let docker: Docker;
  let info: EngineInfo;
  try {
    docker = new Client(socketPath ? { socketPath, host: undefined } : undefined);
    info = await getInfo(docker, signal);
  } catch (error) {
    throw new UserError(
      `Docker does not answer (${messageOf(error).trim()}). Start it and let this user reach its socket, or set DOCKER_HOST.`,
    );
  }
  if (!(info.MemoryLimit && info.PidsLimit && info.CpuCfsQuota)) {
    throw new UserError("Docker cannot limit memory, processes and CPU here. Give it those three cgroup controllers.");
  }
  const runtime = env.ASSAY_JAIL_RUNTIME || undefined;
  const runtimes = Object.keys(info.Runtimes);
  if (runtime && !runtimes.includes(runtime)) {
    throw new UserError(
      `ASSAY_JAIL_RUNTIME is ${JSON.stringify(runtime)}, which Docker lacks. Install it, or choose from: ${runtimes.join(", ")}.`,
    );
  }
  return { docker, runtime, cpus: Math.min(MAX_CPUS, info.NCPU) };
}

export function isEngineUp(docker: Docker): Promise<boolean> {
  const ping: (options: object) => Promise<unknown> = docker.ping.bind(docker) as () => Promise<unknown>;
  return ping({ abortSignal: AbortSignal.timeout(PING_TIMEOUT_MS) }).then(
    () => true,
    () => false,
  );
}

/** Waits for an engine that is restarting, which would otherwise use up all of a run's launches within seconds. */
export async function waitForEngine(docker: Docker, signal: AbortSignal): Promise<void> {
  const deadline = Date.now() + MAX_OUTAGE_MS;
  while (!signal.aborted && Date.now() < deadline && !(await isEngineUp(docker))) await sleep(POLL_MS);
}

/** Resolves once the container's processes and its unnamed volumes are gone. */
export async function removeContainer(container: Docker.Container): Promise<void> {
  try {
    await container.remove({ force: true, v: true });
  } catch (error) {
    // 409: the engine is removing it already.
    if (statusOf(error) === 409) await container.wait({ condition: "removed" }).catch(ignoreStatus(404));
    else ignoreStatus(404)(error);
  }
}
