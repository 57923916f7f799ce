import { WorkflowExecutionAlreadyStartedError } from "@temporalio/client";
import { and, eq, isNull } from "drizzle-orm";
import { getRunScope } from "../../infra/db/runs.ts";
import { runs } from "../../infra/db/schema/tasks.ts";
import { searchAttributesOf } from "../../infra/temporal/search-attributes.ts";
import { auditWorkflow } from "../../workflows/contracts.ts";
import type { Services } from "../services.ts";
import { runRefOf } from "./create.ts";
import { concludeAbandoned } from "./release.ts";

const DEADLINE_MS = 5000;

/** Starts an audit's workflow, cancels it, or concludes its run if it is gone. What fails here, the sweep tries again. */
export async function reconcileAudit(services: Services, runId: string): Promise<void> {
  await services.temporal
    .withDeadline(Date.now() + DEADLINE_MS, () => startOrStop(services, runId))
    .catch((err) => services.log.warn({ err, runId }, "An audit's workflow was not reached; the sweep will try again"));
}

async function startOrStop(services: Services, runId: string): Promise<void> {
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
  if ((await handle.describe()).status.name !== "RUNNING") await concludeAbandoned(services, runId);
  else if (run.state === "cancelled") await handle.cancel();
}

/** For the sweep: every audit that has not concluded. */
export async function reconcileAudits(services: Services): Promise<void> {
  const unconcluded = and(eq(runs.reason, "audit"), isNull(runs.usage));
  for (const { id } of await services.db.select({ id: runs.id }).from(runs).where(unconcluded))
    await reconcileAudit(services, id);
}
