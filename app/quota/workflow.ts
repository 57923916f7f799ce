import { type Client, ServiceError, type WorkflowHandle, WorkflowNotFoundError } from "@temporalio/client";
import type { SignalDefinition, UpdateDefinition } from "@temporalio/common";
import pLimit, { type LimitFunction } from "p-limit";
import { Ledger } from "../../domain/quota/ledger.ts";
import type { Repository } from "../../infra/db/schema/repositories.ts";
import { quotaQuery, quotaWorkflow } from "../../workflows/contracts.ts";
import type { Services } from "../services.ts";
import { ledgerFromDatabase, restoreWaiters } from "./recover.ts";

export type QuotaRepository = Pick<Repository, "id" | "slug">;
/** Whose quota it is. Null stands for the instance. */
export type QuotaScope = QuotaRepository | null;

/** Temporal takes 10 updates in flight for a workflow. Past that, callers back off for seconds. */
const UPDATES_AT_ONCE = 5;
const UPDATE_DEADLINE_MS = 30_000;
const QUERY_DEADLINE_MS = 3000;
/** A replay that overruns starts again, so under Temporal's usual 10 s a busy worker might never catch up. */
const REPLAY_LIMIT_MS = 30_000;

const limitByClient = new WeakMap<Client, LimitFunction>();

export function scopedId(scope: QuotaScope, name: "quota" | "daily-reset"): string {
  return scope ? `${scope.slug}/${name}` : `instance-${name}`;
}

/** Sends an update, and waits for its result. */
export function updateQuota<Result, Input>(
  services: Services,
  scope: QuotaScope,
  update: UpdateDefinition<Result, [Input]>,
  input: Input,
): Promise<Result> {
  const { temporal } = services;
  const limit = limitByClient.get(temporal) ?? pLimit(UPDATES_AT_ONCE);
  limitByClient.set(temporal, limit);
  return limit(() =>
    temporal.withDeadline(Date.now() + UPDATE_DEADLINE_MS, () =>
      withQuota(services, scope, (quota) => quota.executeUpdate(update, { args: [input] })),
    ),
  );
}

/** Starts the workflow if none is running: this is its first use, or Temporal's data was lost. */
export async function withQuota<T>(
  services: Services,
  scope: QuotaScope,
  use: (quota: WorkflowHandle) => Promise<T>,
): Promise<T> {
  const { temporal, config } = services;
  const quota = temporal.workflow.getHandle(scopedId(scope, "quota"));
  try {
    return await use(quota);
  } catch (error) {
    if (!(error instanceof WorkflowNotFoundError)) throw error;
  }
  await restoreWaiters(services.db, scope?.id ?? null);
  await temporal.workflow.start(quotaWorkflow, {
    workflowId: quota.workflowId,
    workflowIdConflictPolicy: "USE_EXISTING",
    taskQueue: config.taskQueue,
    workflowTaskTimeout: REPLAY_LIMIT_MS,
    args: [{ sendsEmail: scope !== null, state: await ledgerFromDatabase(services, scope?.id ?? null) }],
  });
  return use(quota);
}

/** Does nothing when the workflow is not running. */
export function signalQuota<Args extends unknown[]>(
  services: Services,
  scope: QuotaScope,
  signal: SignalDefinition<Args>,
  ...args: Args
): Promise<void> {
  return ifRunning(services, scope, (quota) => quota.signal(signal, ...args));
}

/** Undefined when the workflow is not running. */
async function ifRunning<T>(
  { temporal }: Services,
  scope: QuotaScope,
  use: (handle: WorkflowHandle) => Promise<T>,
): Promise<T | undefined> {
  try {
    return await use(temporal.workflow.getHandle(scopedId(scope, "quota")));
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return undefined;
    throw error;
  }
}

/** Today's totals and waiting reviews. Null when no worker answers in time. */
export async function findToday(services: Services, scope: QuotaScope, today: string) {
  try {
    const day = await services.temporal.withDeadline(Date.now() + QUERY_DEADLINE_MS, () =>
      ifRunning(services, scope, (handle) => handle.query(quotaQuery)),
    );
    const known = day ?? { ...new Ledger(await ledgerFromDatabase(services, scope?.id ?? null)).totals, waiters: [] };
    return known.date < today ? { ...known, date: today, runs: 0, usdSpent: 0 } : known;
  } catch (error) {
    // The status cannot tell: a missed deadline is CANCELLED when the server's timer fires before ours.
    if (!(error instanceof ServiceError)) throw error;
    services.log.warn(
      { err: error, workflowId: scopedId(scope, "quota") },
      "Today's totals are unknown. Is a worker running?",
    );
    return null;
  }
}
