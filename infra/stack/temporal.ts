import { randomUUID } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { TEMPORAL_UI_PATH } from "../../domain/links.ts";
import { isLinux } from "../system/home.ts";
import { stopLeftoverProcess } from "../system/processes.ts";
import { freePort, LOOPBACK, retryOnPortInUse } from "./ports.ts";
import { findNetworkLauncher, forward, type NetworkLauncher, superviseInPrivateNetwork } from "./private-network.ts";
import { ensureBubblewrap, ensureTemporal, findBubblewrap } from "./programs.ts";
import type { Service, ServiceOptions } from "./service.ts";
import { type Command, type Supervised, supervise } from "./supervise.ts";
import { hasNamespace } from "./temporal-probe.ts";
import { DATABASE_FILE, ensureTemporalOfFolder } from "./temporal-version.ts";

export interface Temporal extends Service {
  address: string;
  /** The web UI's server, for Assay's listener to pass requests to. The address holds a password. */
  ui: string | null;
  /** The `temporal` command that runs it. */
  program: string;
  /** Whether the machine's other users are kept out. */
  isPrivate: boolean;
}

interface Ports {
  grpc: number;
  ui: number;
}

export const NOT_PRIVATE =
  "Other users of this machine can reach the embedded Temporal: closing it takes Linux and a bubblewrap that works.";

/** In a network of its own, nothing else can have taken them. */
const PRIVATE_PORTS: Ports = { grpc: 7233, ui: 8233 };

const DYNAMIC_CONFIG = [
  "frontend.enableServerVersionCheck=false",
  // The defaults pace a large cluster, and make each activity of a lone workflow wait.
  "history.transferProcessorMaxPollRPS=1000",
  "history.timerProcessorMaxPollRPS=1000",
  'history.timerProcessorMaxTimeShift="10ms"',
  // The command line's worker gets each activity with the answer to the task that scheduled it.
  "system.enableActivityEagerExecution=true",
  // Fair scheduling between repositories in the queue of jails.
  "matching.useNewMatcher=true",
  "matching.enableFairness=true",
  // Fairness holds only within one partition.
  "matching.numTaskqueueReadPartitions=1",
  "matching.numTaskqueueWritePartitions=1",
].flatMap((value) => ["--dynamic-config-value", value]);

/** Without it, a server that loses its port crashes and does not say why. */
const LOG_ERRORS = "--log-level=error";

const ON_DISK = [
  `--db-filename=${DATABASE_FILE}`,
  "--sqlite-pragma=journal_mode=WAL",
  "--sqlite-pragma=synchronous=NORMAL",
];

/**
 * Starts Temporal behind a free loopback port. A durable one has a database file and the web UI; any other keeps
 * nothing. The caller holds the folder's lock.
 */
export async function startTemporal(options: ServiceOptions): Promise<Temporal> {
  const { folder, durable, progress, signal } = options;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  await stopLeftoverProcess(join(folder, "pid"), "SIGKILL");
  // A single review has just opened its jail, which installs bubblewrap where that is wanted and possible.
  const finding = isLinux ? (durable ? ensureBubblewrap(progress, signal) : findBubblewrap()) : undefined;
  const bubblewrap = await finding?.catch(() => signal?.throwIfAborted());
  function launch(program: string, place: ServiceOptions): Promise<Temporal> {
    const launcher = bubblewrap ? findNetworkLauncher(bubblewrap, program, place.folder) : null;
    return launcher ? launchInPrivateNetwork(launcher, program, place) : launchOnHostNetwork(program, place);
  }
  if (!durable) return launch(await ensureTemporal(progress, signal), options);

  const program = await ensureTemporalOfFolder(options, async (candidate, trial) => {
    await (await launch(candidate, { folder: trial, durable, progress, signal })).stop();
  });
  const temporal = await launch(program, options);
  if (!temporal.isPrivate) progress(NOT_PRIVATE);
  return temporal;
}

/** The dev server has no authentication, on any of its ports. */
async function launchInPrivateNetwork(
  launcher: NetworkLauncher,
  program: string,
  options: ServiceOptions,
): Promise<Temporal> {
  const { command, ready } = serverCommand(program, PRIVATE_PORTS, options);
  const server = superviseInPrivateNetwork(launcher, command);
  try {
    const address = `${LOOPBACK}:${await forward(server, { port: PRIVATE_PORTS.grpc }, options.port)}`;
    // The password keeps out our own user's browser, and so the pages that it visits.
    const credentials = `assay:${randomUUID()}`;
    const target = { port: PRIVATE_PORTS.ui, password: btoa(credentials) };
    const ui = options.durable ? `http://${credentials}@${LOOPBACK}:${await forward(server, target)}` : null;
    await ready(server, address);
    return { address, ui, program, isPrivate: true, ended: server.ended, stop: server.stop };
  } catch (error) {
    await server.stop();
    throw error;
  }
}

function launchOnHostNetwork(program: string, options: ServiceOptions): Promise<Temporal> {
  return retryOnPortInUse(async () => {
    const [grpc, uiPort] = await Promise.all([options.port ?? freePort(), freePort()]);
    const { command, ready } = serverCommand(program, { grpc, ui: uiPort }, options);
    const server = supervise(command);
    const address = `${LOOPBACK}:${grpc}`;
    await ready(server, address);
    const ui = options.durable ? `http://${LOOPBACK}:${uiPort}` : null;
    return { address, ui, program, isPrivate: false, ended: server.ended, stop: server.stop };
  });
}

function serverCommand(path: string, ports: Ports, { folder, durable, signal }: ServiceOptions) {
  // Temporal prints its address up to a second after it first answers. Asking for a namespace with a name of our
  // own is quicker, and tells our server from another that took the port. A durable server would keep every such namespace, so it is not asked.
  const marker = `started-${randomUUID()}`;
  const mode = durable
    ? [...ON_DISK, `--ui-port=${ports.ui}`, `--ui-public-path=${TEMPORAL_UI_PATH}`]
    : ["--headless", `--namespace=${marker}`];
  const command: Command = {
    title: "Temporal",
    path,
    args: ["server", "start-dev", `--ip=${LOOPBACK}`, `--port=${ports.grpc}`, LOG_ERRORS, ...mode, ...DYNAMIC_CONFIG],
    cwd: folder,
    // Its configuration files are looked for under HOME.
    env: { HOME: folder, TEMPORAL_VERSION_CHECK_DISABLED: "1" },
    pidFile: join(folder, "pid"),
    stopSignal: durable ? "SIGTERM" : "SIGKILL",
    orphanSignal: "SIGKILL",
  };
  const ready = (server: Supervised, address: string) =>
    server.ready(durable ? /Server: +\S+:\d+/ : () => hasNamespace(address, marker), signal);
  return { command, ready };
}
