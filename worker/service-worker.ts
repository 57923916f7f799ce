import { GracefulShutdownPeriodExpiredError, NativeConnection, type Worker } from "@temporalio/worker";
import { JAIL_STEPS } from "../activities/review-activities.ts";
import { createServiceActivities } from "../activities/service-activities.ts";
import { waitForDatabase } from "../activities/support/outages.ts";
import type { TemporalAddress } from "../app/open-services.ts";
import type { Services } from "../app/services.ts";
import { startMirrorMaintenance } from "../app/sync/maintain-mirrors.ts";
import { jailQueueOf } from "../infra/config/config.ts";
import type { Jail } from "../infra/jail/jail.ts";
import { openJail } from "../infra/jail/open-jail.ts";
import type { Log } from "../infra/system/log.ts";
import { ensureSchedule } from "../infra/temporal/ensure-schedule.ts";
import { ensureSearchAttributes } from "../infra/temporal/search-attributes.ts";
import { sweepWorkflow } from "../workflows/contracts.ts";
import { createWorker, installRuntime } from "./create-worker.ts";

/** How long a shutdown waits for a step. One may be stuck on a lock, a forge or a workflow, and Temporal repeats it later. */
const SHUTDOWN_MARGIN_MS = 10_000;

export interface ServiceWorker {
  /** Rejects if the worker fails by itself. */
  ended: Promise<void>;
  /** Whether it takes work, and whether it could start a jail. */
  conditions(): Promise<{ worker: boolean; jail: boolean }>;
  runningJails(): number;
  stop(): Promise<void>;
}

/** Starts two Temporal workers: one for jails, and one for the workflows and every other activity. */
export async function startServiceWorker(
  services: Services,
  { namespace, address, tls, apiKey }: TemporalAddress,
  progress: (line: string) => void,
  signal?: AbortSignal,
): Promise<ServiceWorker> {
  const { config, log, temporal } = services;
  installRuntime(log);
  const jail = await openJail(progress, process.env, signal);
  await Promise.all([ensureSearchAttributes(temporal, namespace), ensureSweep(services)]);
  const connection = await NativeConnection.connect({ address, tls, apiKey });
  const activities = waitForDatabase(createServiceActivities(services, jail), services);
  const { shutdownSeconds } = config.durations;
  const common = { connection, namespace, log };
  const worker = await createWorker({
    ...common,
    taskQueue: config.taskQueue,
    activities,
    shutdownForceTime: SHUTDOWN_MARGIN_MS,
  });
  // Jails have a worker of their own, so that when it is full, runs can still end or be cancelled.
  const jailWorker = await createWorker({
    ...common,
    taskQueue: jailQueueOf(config),
    activities: Object.fromEntries(Object.entries(activities).filter(([name]) => name in JAIL_STEPS)),
    workflowBundle: undefined,
    maxConcurrentActivityTaskExecutions: config.maxJails,
    maxConcurrentActivityTaskPolls: Math.min(config.maxJails, 4),
    shutdownGraceTime: shutdownSeconds * 1000,
    shutdownForceTime: shutdownSeconds * 1000 + SHUTDOWN_MARGIN_MS,
  });

  const stopHousekeeping = startHousekeeping(services, jail);
  // The jails end first, so that this worker can still post what they found.
  const jails = run(jailWorker, log).finally(() => shutDown(worker));
  const others = run(worker, log).finally(() => shutDown(jailWorker));
  const ended = Promise.allSettled([jails, others]).then(async () => {
    stopHousekeeping();
    await connection.close();
    await Promise.all([jails, others]);
  });
  return {
    ended,
    conditions: async () => ({
      worker: [worker, jailWorker].every((each) => each.getState() === "RUNNING"),
      jail: (await jail.isReachable?.()) ?? true,
    }),
    runningJails: () => jailWorker.getStatus().numInFlightActivities,
    async stop() {
      shutDown(jailWorker);
      await ended.catch(() => {});
    },
  };
}

function run(worker: Worker, log: Log): Promise<void> {
  return worker.run().catch((error) => {
    if (!(error instanceof GracefulShutdownPeriodExpiredError)) throw error;
    log.warn("Steps that did not finish in time are left to the next worker");
  });
}

function shutDown(worker: Worker): void {
  if (worker.getState() === "RUNNING") worker.shutdown();
}

function ensureSweep({ temporal, config }: Services): Promise<void> {
  const { sweepSeconds, heartbeatSeconds } = config.durations;
  return ensureSchedule(temporal, "sweep", {
    spec: { intervals: [{ every: sweepSeconds * 1000 }] },
    action: {
      type: "startWorkflow",
      workflowType: sweepWorkflow,
      workflowId: "sweep",
      taskQueue: config.taskQueue,
      args: [{ heartbeatSeconds }],
    },
    policies: { overlap: "SKIP", catchupWindow: "1 minute" },
  });
}

/** Each machine has jails and mirrors of its own, so these cannot be left to whichever worker takes the sweep. */
export function startHousekeeping(services: Services, jail: Jail): () => void {
  const removeOrphans = () =>
    void jail.removeOrphans().catch((err) => services.log.warn({ err }, "An orphaned jail could not be removed"));
  removeOrphans();
  const timer = setInterval(removeOrphans, services.config.durations.sweepSeconds * 1000);
  const stopMaintenance = startMirrorMaintenance(services);
  return () => {
    clearInterval(timer);
    stopMaintenance();
  };
}
