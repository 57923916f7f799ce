import { WorkflowNotFoundError } from "@temporalio/client";
import type { PullTarget } from "../../infra/db/pulls.ts";
import { searchAttributesOf } from "../../infra/temporal/search-attributes.ts";
import { changedSignal, nudgeSignal, pullRequestWorkflow } from "../../workflows/contracts.ts";
import type { Services } from "../services.ts";

const SIGNAL_DEADLINE_MS = 5000;

export function pullWorkflowId({ repository, pull }: PullTarget): string {
  return `${repository.slug}/pull/${pull.number}`;
}

/** Tells the pull request's workflow to look again, and starts it if need be. Use `changePull`, which calls this. */
export async function notifyPull(services: Services, target: PullTarget): Promise<void> {
  const { heartbeatSeconds, quietMs, mostEvents } = services.config.durations;
  await trySignal(services, () =>
    services.temporal.workflow.signalWithStart(pullRequestWorkflow, {
      workflowId: pullWorkflowId(target),
      taskQueue: services.config.taskQueue,
      args: [{ pullId: target.pull.id, heartbeatSeconds, quietMs, mostEvents }],
      signal: changedSignal,
      typedSearchAttributes: searchAttributesOf(target.repository, target.pull.number),
    }),
  );
}

/** Tells a fix that what it waits for may have come. It also looks by itself from time to time. */
export function nudgeRun(services: Services, workflowId: string): Promise<void> {
  return trySignal(services, () => services.temporal.workflow.getHandle(workflowId).signal(nudgeSignal));
}

async function trySignal({ temporal, log }: Services, send: () => Promise<unknown>): Promise<void> {
  try {
    await temporal.withDeadline(Date.now() + SIGNAL_DEADLINE_MS, send);
  } catch (err) {
    if (!(err instanceof WorkflowNotFoundError)) log.warn({ err }, "A signal was not sent; the sweep will send it");
  }
}
