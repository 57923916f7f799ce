import { join } from "node:path";
import { DefaultLogger, makeTelemetryFilterString, Runtime, Worker, type WorkerOptions } from "@temporalio/worker";
import { type Activity, withHeartbeat } from "../activities/support/heartbeat.ts";
import { packageRoot } from "../infra/system/files.ts";
import type { Log } from "../infra/system/log.ts";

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

export function createWorker({
  activities,
  log,
  ...options
}: WorkerOptions & { activities: Record<string, Activity>; log: Log }) {
  return Worker.create({
    activities: withHeartbeat(activities, log),
    workflowBundle: { codePath: join(packageRoot, "dist/workflows.js") },
    maxCachedWorkflows: MAX_CACHED_WORKFLOWS,
    // A cancellation reaches an activity only with a heartbeat.
    maxHeartbeatThrottleInterval: "1s",
    // Activities go through their queue, so that they spread over the workers.
    maxEagerActivityReservationsPerWorkflowTask: 0,
    ...TOLERATE_FREEZES,
    ...options,
  });
}
