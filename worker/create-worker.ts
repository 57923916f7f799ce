import { join } from "node:path";
import { DefaultLogger, makeTelemetryFilterString, type NativeConnection, Runtime, Worker } from "@temporalio/worker";
import { withHeartbeat } from "../activities/support/heartbeat.ts";
import { packageRoot } from "../infra/system/files.ts";
import type { Log } from "../infra/system/log.ts";

export interface WorkerSetup {
  connection: NativeConnection;
  namespace: string;
  taskQueue: string;
  activities: Parameters<typeof withHeartbeat>[0];
  log: Log;
  /** How many milliseconds after `shutdown` it gives up on the activities that still run. By default it never does. */
  shutdownForceTime?: number;
}

/** A cancellation reaches an activity only with a heartbeat. */
const HEARTBEATS = { maxHeartbeatThrottleInterval: "1s" } as const;

/** The SDK's default is thousands, which idle pull requests would fill. One that was dropped is replayed when it wakes. */
const MAX_CACHED_WORKFLOWS = 200;

/**
 * The SDK cuts off workflow code after 5 s on the clock, so a short freeze counts as a deadlock, and the cut can crash
 * Node. The SDK reads this option but leaves it out of its types.
 */
const TOLERATE_FREEZES = { isolateExecutionTimeout: "10m" } as const;

let isInstalled = false;

/** Call before the first connection. Signals stay ours, and the SDK's own messages go to our log. */
export function installRuntime(log: Log): void {
  if (isInstalled) return;
  isInstalled = true;
  Runtime.install({
    shutdownSignals: [],
    logger: new DefaultLogger("WARN", ({ level, message, meta }) => {
      // `withHeartbeat` has logged it already.
      if (message === "Activity failed") return;
      // The worker for jails runs no workflows.
      if (message.startsWith("No workflows registered")) return;
      log[level === "ERROR" ? "error" : "warn"]({ err: meta?.error, workflowId: meta?.workflowId }, message);
    }),
    telemetryOptions: {
      logging: { filter: makeTelemetryFilterString({ core: "ERROR", other: "ERROR" }), forward: {} },
    },
  });
}

/** A worker for jails alone, so that a full one still does the bookkeeping that lets runs end or be cancelled. */
export function createJailWorker(
  { activities, log, ...where }: WorkerSetup,
  limits: { maxJails: number; shutdownSeconds: number },
): Promise<Worker> {
  return Worker.create({
    ...where,
    ...HEARTBEATS,
    activities: withHeartbeat(activities, log),
    maxConcurrentActivityTaskExecutions: limits.maxJails,
    maxConcurrentActivityTaskPolls: Math.min(limits.maxJails, 4),
    shutdownGraceTime: limits.shutdownSeconds * 1000,
  });
}

export function createWorker({ activities, log, ...where }: WorkerSetup): Promise<Worker> {
  return Worker.create({
    ...where,
    activities: withHeartbeat(activities, log),
    workflowBundle: { codePath: join(packageRoot, "dist/workflows.js") },
    maxCachedWorkflows: MAX_CACHED_WORKFLOWS,
    ...TOLERATE_FREEZES,
    ...HEARTBEATS,
  });
}
