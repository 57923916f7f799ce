import { Client } from "@temporalio/client";
import { NativeConnection, type Worker } from "@temporalio/worker";
import { createLocalActivities } from "../activities/local-activities.ts";
import type { Dependencies } from "../activities/support/dependencies.ts";
import type { Activity } from "../activities/support/heartbeat.ts";
import { type Db, openDatabase } from "../infra/db/database.ts";
import type { Run } from "../infra/db/schema/tasks.ts";
import type { ScratchStack } from "../infra/stack/scratch-stack.ts";
import { createLog, type Log } from "../infra/system/log.ts";
import { auditWorkflow, autofixWorkflow, type RunWorkflow, reviewWorkflow } from "../workflows/contracts.ts";
import { createWorker, installRuntime } from "./create-worker.ts";

/** Long enough for a laptop that is busy, since no other worker could take over. */
const HEARTBEAT_SECONDS = 120;
/** Ctrl-C reaches an activity with the answer to its next heartbeat, so none is held back. */
const HEARTBEAT_THROTTLE = "100ms";
/** With no other worker, a trip through the queue only costs time. */
const EAGER_ACTIVITIES = 3;
const QUEUE = { namespace: "default", taskQueue: "local" };

/** The command line's worker. It takes one run at a time, and each run brings its own dependencies. */
export class LocalWorker {
  #started: Promise<{ worker: Worker; stopped: Promise<void> }> | undefined;
  #activities: Record<string, Activity> = {};
  #runningActivities = 0;

  constructor(
    readonly db: Db,
    readonly log: Log,
    private readonly connection: NativeConnection,
  ) {}

  /** False while an activity goes on, as one that its workflow gave up on may. */
  get isIdle(): boolean {
    return this.#runningActivities === 0;
  }

  /** Runs one review's, fix's or audit's workflow. An abort cancels it, and it still concludes. */
  async run(deps: Dependencies, run: Run, signal: AbortSignal): Promise<void> {
    const { limits, seconds } = run.config;
    const workflow = run.fix ? autofixWorkflow : run.reason === "audit" ? auditWorkflow : reviewWorkflow;
    const client = new Client({ connection: this.connection });
    this.#activities = createLocalActivities(deps);
    this.#started ??= this.#start();
    const [{ stopped }, handle] = await Promise.all([
      this.#started,
      client.workflow.start<RunWorkflow>(workflow, {
        taskQueue: QUEUE.taskQueue,
        workflowId: run.workflowId,
        requestEagerStart: true,
        args: [{ id: run.id, limits, seconds, heartbeatSeconds: HEARTBEAT_SECONDS }],
      }),
    ]);
    const warn = (message: string) => (err: unknown) => this.log.warn({ err }, message);
    const cancel = () => void handle.cancel().catch(warn("The review could not be cancelled"));
    if (signal.aborted) cancel();
    signal.addEventListener("abort", cancel);
    try {
      await Promise.race([handle.result(), stopped]);
    } finally {
      signal.removeEventListener("abort", cancel);
      // They hold the run's keys.
      this.#activities = {};
    }
    // A history may quote an error, and the server may outlive the command.
    void client.workflowService
      .deleteWorkflowExecution({ namespace: QUEUE.namespace, workflowExecution: { workflowId: run.workflowId } })
      .catch(warn("The review's history could not be deleted"));
  }

  async stop(): Promise<void> {
    const started = await this.#started?.catch(() => undefined);
    if (started?.worker.getState() === "RUNNING") started.worker.shutdown();
    await started?.stopped.catch(() => {});
    await this.connection.close();
  }

  async #start() {
    const ofCurrentRun =
      (name: string): Activity =>
      async (...args) => {
        const activity = this.#activities[name];
        if (!activity) throw new Error(`The run ended before ${name} began`);
        this.#runningActivities++;
        return activity(...args).finally(() => this.#runningActivities--);
      };
    const worker = await createWorker({
      ...QUEUE,
      connection: this.connection,
      activities: Object.fromEntries(Object.keys(this.#activities).map((name) => [name, ofCurrentRun(name)])),
      log: this.log,
      maxHeartbeatThrottleInterval: HEARTBEAT_THROTTLE,
      maxEagerActivityReservationsPerWorkflowTask: EAGER_ACTIVITIES,
    });
    const stopped = worker.run();
    // A failure between two runs is thrown by the next.
    stopped.catch(() => {});
    return { worker, stopped };
  }
}

export async function withLocalWorker<T>(stack: ScratchStack, use: (worker: LocalWorker) => Promise<T>): Promise<T> {
  const log = createLog(process.env.ASSAY_LOG_LEVEL || "silent");
  installRuntime(log);
  const { db, close } = await openDatabase(stack.databaseUrl);
  try {
    const worker = new LocalWorker(db, log, await NativeConnection.connect({ address: stack.temporalAddress }));
    return await use(worker).finally(() => worker.stop());
  } finally {
    await close();
  }
}
