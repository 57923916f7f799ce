import { setTimeout as sleep } from "node:timers/promises";
import { createApp } from "../api/app.ts";
import { type Listener, listen } from "../api/http/listener.ts";
import { createWorkerApp } from "../api/worker-app.ts";
import { openServices, requireTemporal, type TemporalAddress } from "../app/open-services.ts";
import type { Services } from "../app/services.ts";
import { startMirrorMaintenance } from "../app/sync/maintain-mirrors.ts";
import { UserError } from "../domain/errors.ts";
import { TEMPORAL_UI_PATH } from "../domain/links.ts";
import { readConfig, readListener, readWorkerListener, urlOf, variable } from "../infra/config/read-config.ts";
import { savePublicUrl } from "../infra/db/installation.ts";
import { ensureMasterKey } from "../infra/secrets/master-key.ts";
import { startServiceStack } from "../infra/stack/service-stack.ts";
import { isDiskFull, isOutOfSpace } from "../infra/system/disk.ts";
import { createLog, type Log } from "../infra/system/log.ts";
import { databaseUrlOf, joinOrStart, publicUrlOfApi, temporalOf } from "./backends.ts";
import { interruption, unlessInterrupted } from "./interruption.ts";
import { firstAdmin, signInLink } from "./sign-in-link.ts";

type Role = "serve" | "api" | "worker";

const DISK_POLL_MS = 2000;

/** What has been started, to be stopped in reverse order. */
type Stops = (() => Promise<void>)[];

async function startWorker(services: Services, temporal: TemporalAddress, signal: AbortSignal) {
  await unlessInterrupted(requireTemporal(services.temporal, temporal), signal);
  const { startServiceWorker } = await import("../worker/service-worker.ts");
  return startServiceWorker(services, temporal, (line) => services.log.info(line), signal);
}

async function startupLines(role: Role, services: Services): Promise<string[]> {
  const { publicUrl, temporalUi } = services.config;
  if (role === "worker") return ["The worker is running."];
  const address = `Assay is at ${publicUrl}`;
  if (role === "api") return [address];
  const admin = await firstAdmin(services);
  const link = `Sign in as ${admin.login}: ${await signInLink(services.db, publicUrl, admin)}`;
  return [address, link, ...(temporalUi ? [`Temporal's UI: ${temporalUi}`] : [])];
}

/** What lasts for as long as the process does. */
interface ProcessContext {
  role: Role;
  env: NodeJS.ProcessEnv;
  listener: Listener | null;
  monitor: Listener | null;
  log: Log;
  signal: AbortSignal;
}

/** Starts the embedded servers, the services and the worker. `died` resolves with a message if a part of it dies. */
async function startParts({ role, env, listener, monitor, log, signal }: ProcessContext, stops: Stops) {
  const config = readConfig(env, listener?.port);
  const masterKey = ensureMasterKey(env, config.home);
  const wanted = { postgres: !variable(env, "DATABASE_URL"), temporal: !variable(env, "TEMPORAL_ADDRESS") };
  const start = role === "serve" ? startServiceStack : joinOrStart;
  const stack = await start(config.home, wanted, (line) => log.info(line), signal);
  stops.push(stack.stop);
  config.temporalUiUpstream ??= stack.temporalUi;
  if (config.temporalUiUpstream) config.temporalUi ??= `${config.publicUrl}${TEMPORAL_UI_PATH}`;
  const temporal = temporalOf(env, stack);
  const opening = openServices({ config, log, masterKey, temporal, databaseUrl: databaseUrlOf(env, stack) });
  const { services, close } = await unlessInterrupted(opening, signal);
  stops.push(close);
  if (listener) await savePublicUrl(services.db, config.publicUrl);
  else config.publicUrl = await publicUrlOfApi(services.db, config, env);

  const worker = role === "api" ? null : await startWorker(services, temporal, signal);
  if (worker) {
    stops.push(worker.stop);
    monitor?.serve(createWorkerApp(services, worker).callback());
  } else {
    // Pages fetch into mirrors too, and there is no worker here to maintain them.
    const stopTending = startMirrorMaintenance(services);
    stops.push(async () => stopTending());
  }
  listener?.serve(createApp(services).callback());
  const died = Promise.race([
    stack.ended,
    ...(worker ? [worker.ended.then(() => "The worker stopped by itself.")] : []),
  ]);
  // It is awaited only after the start-up lines are printed.
  died.catch(() => {});
  return { services, died };
}

/** A full disk can kill PostgreSQL at a checkpoint. The listeners stay up meanwhile, and name the disk. */
async function restartWhenDiskHasRoom(context: ProcessContext, home: string, stops: Stops) {
  for (;;) {
    await stopAll(stops).catch((err) => context.log.warn({ err }, "A part did not stop cleanly"));
    do await sleep(DISK_POLL_MS, undefined, { signal: context.signal });
    while (await isDiskFull(home));
    try {
      return await startParts(context, stops);
    } catch (err) {
      if (!isOutOfSpace(err) && !(await isDiskFull(home))) throw err;
      context.log.error({ err }, "There is still too little room on the disk");
    }
  }
}

/** Returns once a signal asks it to, and throws if a part dies of anything but a full disk. */
async function run(role: Role, env: NodeJS.ProcessEnv, stops: Stops, signal: AbortSignal): Promise<void> {
  const listener = role === "worker" ? null : await listen(readListener(env));
  if (listener) stops.push(listener.close);
  const monitorAddress = role === "worker" ? readWorkerListener(env) : null;
  const monitor = monitorAddress && (await listen(monitorAddress, "ASSAY_WORKER_PORT"));
  if (monitor) stops.push(monitor.close);
  const { home, host, logLevel } = readConfig(env, listener?.port);
  const log = createLog(logLevel);
  const context = { role, env, listener, monitor, log, signal };

  const partStops: Stops = [];
  stops.push(() => stopAll(partStops));
  let parts = await startParts(context, partStops);
  // Requests under way still need the worker and the database, so from here on the listener closes first.
  if (listener) stops.push(...stops.splice(0, 1));
  const lines = await startupLines(role, parts.services);
  if (monitor) lines.push(`Its health and metrics are at ${urlOf(host, monitor.port)}`);
  process.stdout.write(`${lines.join("\n")}\n`);

  try {
    for (;;) {
      log.info({ role, url: parts.services.config.publicUrl }, "Started");
      const death = await unlessInterrupted(parts.died, signal);
      if (!isOutOfSpace(new Error(death)) && !(await isDiskFull(home)))
        throw new UserError(`${death} Start Assay again.`);
      log.error(`${death} The disk is full. Assay starts again by itself once there is room.`);
      parts = await restartWhenDiskHasRoom(context, home, partStops);
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  log.info("Stopping");
}

/** Empties the list. Every stop is tried, and the first failure is thrown. */
async function stopAll(stops: Stops): Promise<void> {
  const failures: unknown[] = [];
  for (const stop of stops.splice(0).reverse()) await stop().catch((error) => failures.push(error));
  if (failures.length > 0) throw failures[0];
}

export async function serve(role: Role): Promise<void> {
  const stops: Stops = [];
  try {
    await run(role, process.env, stops, interruption());
  } catch (error) {
    await stopAll(stops).catch(() => {});
    throw error;
  }
  await stopAll(stops);
}
