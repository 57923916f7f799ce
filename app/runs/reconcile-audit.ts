import { WorkflowExecutionAlreadyStartedError } from "@temporalio/client";
import { and, eq, isNull } from "drizzle-orm";
import { Problem } from "../../domain/errors.ts";
import { endAudit } from "../../infra/db/audits.ts";
import { closeGrantsOf, runUsage } from "../../infra/db/journal.ts";
import { only } from "../../infra/db/only.ts";
import { getRunScope, listTaskRuns, updateActiveRun } from "../../infra/db/runs.ts";
import { runs, type Task, tasks } from "../../infra/db/schema/tasks.ts";
import { searchAttributesOf } from "../../infra/temporal/search-attributes.ts";
import { auditWorkflow } from "../../workflows/contracts.ts";
import { releaseRun } from "../quota/client.ts";
import type { Services } from "../services.ts";
import { runRefOf } from "./run-ref.ts";

const DEADLINE_MS = 5000;

/** Brings an audit's workflow into line with its stored run. What fails here, the sweep tries again. */
export async function reconcileAudit(services: Services, runId: string): Promise<void> {
  await services.temporal
    .withDeadline(Date.now() + DEADLINE_MS, () => steer(services, runId))
    .catch((err) => services.log.warn({ err, runId }, "An audit's workflow was not reached; the sweep will try again"));
}

async function steer(services: Services, runId: string): Promise<void> {
  const { db, temporal, config } = services;
  const { repository, run } = await getRunScope(db, runId);
  if (run.usage) return;
  try {
    await temporal.workflow.start(auditWorkflow, {
      workflowId: run.workflowId,
      workflowIdReusePolicy: "REJECT_DUPLICATE",
      taskQueue: config.taskQueue,
      args: [runRefOf(services, run, repository.id)],
      typedSearchAttributes: searchAttributesOf(repository, null),
    });
    return;
  } catch (error) {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
  }
  const handle = temporal.workflow.getHandle(run.workflowId);
  if ((await handle.describe()).status.name === "RUNNING") {
    if (run.state === "cancelled") await handle.cancel();
    return;
  }
  await closeGrantsOf(db, runId);
  const usage = await runUsage(db, runId);
  await releaseRun(services, repository, { runId, usd: usage.usd });
  await endAudit(db, runId, { kind: "faulted", message: "Its workflow was terminated. Ask for it again." }, usage);
}

export async function steerAudits(services: Services): Promise<void> {
  const unconcluded = and(eq(runs.reason, "audit"), isNull(runs.usage));
  for (const { id } of await services.db.select({ id: runs.id }).from(runs).where(unconcluded))
    await reconcileAudit(services, id);
}

export async function cancelAudit(services: Services, task: Task, by: string): Promise<void> {
  const { id } = only(await listTaskRuns(services.db, task.id));
  await services.db.transaction(async (tx) => {
    const failure = { title: `Cancelled by ${by}`, message: `${by} cancelled the run.` };
    if (await updateActiveRun(tx, id, { state: "cancelled", failure })) return closeGrantsOf(tx, id);
    const { state } = only(await tx.select().from(tasks).where(eq(tasks.id, task.id)));
    const message = `The task has already finished: it is ${state}.`;
    throw new Problem(409, "already_finished", message, { current_status: state });
  });
  await reconcileAudit(services, id);
}
