import {
  type Client,
  ServiceError,
  WithStartWorkflowOperation,
  type WorkflowHandle,
  WorkflowNotFoundError,
} from "@temporalio/client";
import { Ledger } from "../../domain/quota/ledger.ts";
import type { Application, Ruling } from "../../domain/quota/types.ts";
import { admitUpdate, quotaQuery } from "../../workflows/messages.ts";
import type { Repository } from "../db/schema/repositories.ts";
import { Turns } from "../proxy/turns.ts";
import type { Services } from "../services.ts";

/** Null stands for the instance. */
export type Scope = Pick<Repository, "id" | "slug"> | null;

/** Temporal takes 10 updates in flight for a workflow. Past that, callers back off for seconds. */
const UPDATES_AT_ONCE = 5;
const UPDATE_DEADLINE_MS = 30_000;
const QUERY_DEADLINE_MS = 3000;
/** A replay that overruns starts again, so under Temporal's usual 10 s a busy worker might never catch up. */
const REPLAY_LIMIT_MS = 30_000;

const turnsByClient = new WeakMap<Client, Turns>();

export function idOf(scope: Scope, name: "quota" | "daily-reset"): string {
  return scope ? `${scope.slug}/${name}` : `instance-${name}`;
}

export function apply({ temporal, config }: Services, scope: Scope, application: Application): Promise<Ruling> {
  const turns = turnsByClient.get(temporal) ?? new Turns(UPDATES_AT_ONCE);
  turnsByClient.set(temporal, turns);
  const startWorkflowOperation = new WithStartWorkflowOperation("quota", {
    workflowId: idOf(scope, "quota"),
    workflowIdConflictPolicy: "USE_EXISTING",
    taskQueue: config.taskQueue,
    workflowTaskTimeout: REPLAY_LIMIT_MS,
    args: [{ sendsEmail: scope !== null }],
  });
  const send = () =>
    temporal.withDeadline(Date.now() + UPDATE_DEADLINE_MS, () =>
      temporal.workflow.executeUpdateWithStart(admitUpdate, { args: [application], startWorkflowOperation }),
    );
  return turns.run(send);
}

/** A workflow that has not started has admitted nothing, so there is nothing to tell or ask it. */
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
    const known = day ?? { ...new Ledger().totals, waiters: [] };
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
