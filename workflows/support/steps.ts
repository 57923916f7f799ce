import { ActivityCancellationType, proxyActivities } from "@temporalio/workflow";
import type { Activities } from "../../activities/types.ts";
import { OUTAGE } from "../../domain/outage.ts";
import type { RunRef } from "../../domain/review/run.ts";

/** For a fetch, a checkout and the last answers in flight, on top of the agent's own time. */
const JAIL_MARGIN_SECONDS = 1800;

/** The activities, under each of five retry policies. */
export function stepsFor({ heartbeatSeconds, seconds = 0, jails }: Pick<RunRef, "heartbeatSeconds"> & Partial<RunRef>) {
  const common = {
    heartbeatTimeout: heartbeatSeconds * 1000,
    cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
  };
  return {
    /** Work that a run can fail on. */
    trying: proxyActivities<Activities>({ ...common, startToCloseTimeout: "30m", retry: { maximumAttempts: 5 } }),
    /** The same, for `waitingOutOutages`, which must hear of an outage at once. */
    waiting: proxyActivities<Activities>({
      ...common,
      startToCloseTimeout: "30m",
      retry: { maximumAttempts: 5, nonRetryableErrorTypes: [OUTAGE] },
    }),
    /** Calls to a forge, which may be down for a while. After half an hour the sweep takes over. */
    patient: proxyActivities<Activities>({
      ...common,
      startToCloseTimeout: "30m",
      retry: { maximumInterval: "1m", maximumAttempts: 35 },
    }),
    /** Never retried as it is: each launch needs a grant of its own. */
    once: proxyActivities<Activities>({
      ...common,
      startToCloseTimeout: (seconds + JAIL_MARGIN_SECONDS) * 1000,
      retry: { maximumAttempts: 1 },
      ...(jails && { taskQueue: jails.taskQueue, priority: { fairnessKey: jails.fairnessKey } }),
    }),
    /** Bookkeeping, which outlasts a day's outage of the database. */
    recording: proxyActivities<Activities>({
      ...common,
      startToCloseTimeout: "5m",
      retry: { initialInterval: "500ms", maximumInterval: "30s", maximumAttempts: 3000 },
    }),
  };
}

export type Steps = ReturnType<typeof stepsFor>;
