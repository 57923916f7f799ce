import { type Client, ServiceError, type WorkflowHandle, WorkflowNotFoundError } from "@temporalio/client";
import pLimit, { type LimitFunction } from "p-limit";
import { Ledger } from "../../domain/quota/ledger.ts";
import type { Repository } from "../../infra/db/schema/repositories.ts";
import { quotaQuery, quotaWorkflow } from "../../workflows/contracts.ts";
import type { Services } from "../services.ts";
import { recallWaiting, recordedLedger } from "./recover.ts";

/** Null stands for the instance. */
export type Scope = Pick<Repository, "id" | "slug"> | null;

/** Temporal takes 10 updates in flight for a workflow. Past that, callers back off for seconds. */
const UPDATES_AT_ONCE = 5;
const UPDATE_DEADLINE_MS = 30_000;
const QUERY_DEADLINE_MS = 3000;
/** A replay that overruns starts again, so under Temporal's usual 10 s a busy worker might never catch up. */
const REPLAY_LIMIT_MS = 30_000;

const limitByClient = new WeakMap<Client, LimitFunction>();

export function idOf(scope: Scope, name: "quota" | "daily-reset"): string {
  return scope ? `${scope.slug}/${name}` : `instance-${name}`;
}

/** Sends an update, and waits for its result. */
export function askQuota<T>(services: Services, scope: Scope, ask: (quota: WorkflowHandle) => Promise<T>): Promise<T> {
  const { temporal } = services;
  const limit = limitByClient.get(temporal) ?? pLimit(UPDATES_AT_ONCE);
  limitByClient.set(temporal, limit);
  return limit(() => temporal.withDeadline(Date.now() + UPDATE_DEADLINE_MS, () => withQuota(services, scope, ask)));
}

/** Starts the workflow if none is running. It may be the first, or Temporal may have lost its forerunner. */
export async function withQuota<T>(
  services: Services,
  scope: Scope,
  use: (quota: WorkflowHandle) => Promise<T>,
): Promise<T> {
  const { temporal, config } = services;
  const quota = temporal.workflow.getHandle(idOf(scope, "quota"));
  try {
    return await use(quota);
  } catch (error) {
    if (!(error instanceof WorkflowNotFoundError)) throw error;
  }
  await recallWaiting(services.db, scope?.id ?? null);
  await temporal.workflow.start(quotaWorkflow, {
    workflowId: quota.workflowId,
    workflowIdConflictPolicy: "USE_EXISTING",
    taskQueue: config.taskQueue,
    workflowTaskTimeout: REPLAY_LIMIT_MS,
    args: [{ sendsEmail: scope !== null, state: await recordedLedger(services, scope?.id ?? null) }],
  });
  return use(quota);
}

/** Undefined when the workflow is not running. */
export async function ifStarted<T>(
  { temporal }: Services,
  scope: Scope,
  use: (handle: WorkflowHandle) => Promise<T>,
): Promise<T | undefined> {
  try {
    return await use(temporal.workflow.getHandle(idOf(scope, "quota")));
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return undefined;
    throw error;
  }
}

/** Null when Temporal brings no worker's answer in time. */
export async function findDay(services: Services, scope: Scope, today: string) {
  try {
    const day = await services.temporal.withDeadline(Date.now() + QUERY_DEADLINE_MS, () =>
      ifStarted(services, scope, (handle) => handle.query(quotaQuery)),
    );
    const known = day ?? { ...new Ledger(await recordedLedger(services, scope?.id ?? null)).totals, waiters: [] };
    return known.date < today ? { ...known, date: today, runs: 0, usdSpent: 0 } : known;
  } catch (error) {
    // The status cannot tell: a missed deadline is CANCELLED when the server's timer fires before ours.
    if (!(error instanceof ServiceError)) throw error;
    services.log.warn(
      { err: error, workflowId: idOf(scope, "quota") },
      "Today's totals are unknown. Is a worker running?",
    );
    return null;
  }
}
