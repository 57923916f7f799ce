import { Client } from "@temporalio/client";
import { NativeConnection } from "@temporalio/worker";
import { createReviewActivities } from "../activities/review-activities.ts";
import type { Dependencies } from "../activities/support/dependencies.ts";
import type { Run } from "../infra/db/schema/tasks.ts";
import { auditWorkflow, type RunWorkflow, reviewWorkflow } from "../workflows/contracts.ts";
import { createWorker, installRuntime } from "./create-worker.ts";

/** Long enough for a laptop that is busy, since no other worker could take over. */
const HEARTBEAT_SECONDS = 120;

/** Runs one review's or audit's workflow on a worker of its own. An abort cancels it, and it still concludes. */
export async function reviewOnce(deps: Dependencies, address: string, run: Run, signal: AbortSignal): Promise<void> {
  installRuntime(deps.log);
  const connection = await NativeConnection.connect({ address });
  const taskQueue = `review-${run.id}`;
  const activities = createReviewActivities(deps);
  const { limits, seconds } = run.config;
  const [worker, handle] = await Promise.all([
    createWorker({ connection, namespace: "default", taskQueue, activities, log: deps.log }),
    new Client({ connection }).workflow.start<RunWorkflow>(run.reason === "audit" ? auditWorkflow : reviewWorkflow, {
      taskQueue,
      workflowId: run.workflowId,
      args: [{ id: run.id, limits, seconds, heartbeatSeconds: HEARTBEAT_SECONDS }],
    }),
  ]);
  const cancel = () => void handle.cancel().catch((err) => deps.log.warn({ err }, "The review could not be cancelled"));
  if (signal.aborted) cancel();
  signal.addEventListener("abort", cancel);
  try {
    await worker.runUntil(handle.result());
  } finally {
    signal.removeEventListener("abort", cancel);
    await connection.close();
  }
}
