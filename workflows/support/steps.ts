import { ActivityCancellationType, type ActivityOptions, proxyActivities } from "@temporalio/workflow";
import type { Activities } from "../../activities/types.ts";
import { secondsFor } from "../../domain/evidence/time-limits.ts";
import { OUTAGE } from "../../domain/outage.ts";
import type { RunRef } from "../../domain/run.ts";

/** For a fetch, a checkout and the last answers in flight, on top of the agent's own time and a wait for its environment. */
const JAIL_MARGIN_SECONDS = 1800;

/** The time-outs and the retry policy of every activity. A new activity does not compile until it is listed here. */
function policiesFor({ heartbeatSeconds = 0, seconds = 0, jails }: Partial<RunRef>) {
  const policy = (startToCloseTimeout: ActivityOptions["startToCloseTimeout"], retry: ActivityOptions["retry"]) => ({
    startToCloseTimeout,
    retry,
    heartbeatTimeout: heartbeatSeconds * 1000,
    cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
  });
  /** Outlasts a day's outage of the database. */
  const bookkeeping = policy("5m", { initialInterval: "500ms", maximumInterval: "30s", maximumAttempts: 3000 });
  /** The next sweep repeats what these attempts could not do. */
  const fiveAttempts = policy("30m", { maximumAttempts: 5 });
  /** For steps inside `retryAfterOutages`, which must hear of an outage at once. */
  const failsOnOutage = policy("30m", { maximumAttempts: 5, nonRetryableErrorTypes: [OUTAGE] });
  /** A forge may be down for a while. After half an hour the sweep takes over. */
  const forgeCall = policy("30m", { maximumInterval: "1m", maximumAttempts: 35 });
  /** The retries last about a day, after which the news is stale. */
  const email = {
    startToCloseTimeout: "15m",
    heartbeatTimeout: "1m",
    retry: { maximumInterval: "15m", maximumAttempts: 100 },
  } as const;
  const onJailQueue = jails && { taskQueue: jails.taskQueue, priority: { fairnessKey: jails.fairnessKey } };
  /** Jails with no model, which are safe to repeat. Each has its own time limit. Some attempts are for lost workers. */
  const runsCode = {
    ...policy("6h", { maximumAttempts: 8, maximumInterval: "10s", nonRetryableErrorTypes: [OUTAGE] }),
    ...onJailQueue,
  };

  return {
    // Every run. `runPart` repeats a launch itself, because each needs a grant of its own.
    launchJail: {
      ...policy((seconds + 2 * secondsFor.setUp(seconds) + JAIL_MARGIN_SECONDS) * 1000, { maximumAttempts: 1 }),
      ...onJailQueue,
    },
    settleUsage: bookkeeping,
    beginWait: bookkeeping,
    endWait: bookkeeping,
    failPart: bookkeeping,
    releaseQuota: bookkeeping,
    // review and autofix
    setUpEnvironment: runsCode,
    // review
    snapshotRules: failsOnOutage,
    runCheck: runsCode,
    runProof: runsCode,
    postResult: bookkeeping,
    // autofix
    beginFix: bookkeeping,
    runBaseline: runsCode,
    testFix: runsCode,
    chooseFix: bookkeeping,
    judgeFix: bookkeeping,
    deliverFix: failsOnOutage,
    concludeFix: bookkeeping,
    // answer
    beginAnswer: bookkeeping,
    concludeAnswer: bookkeeping,
    // audit
    beginAudit: bookkeeping,
    concludeAudit: bookkeeping,
    // pullRequest
    lookAtPull: fiveAttempts,
    obeyCommands: fiveAttempts,
    startRun: bookkeeping,
    lookAgainLater: bookkeeping,
    publish: forgeCall,
    // pullRequest and sweep. More attempts would let one run hold up every sweep.
    concludeAbandoned: fiveAttempts,
    // sweep
    resendSignals: fiveAttempts,
    restartDeliveries: fiveAttempts,
    syncRepositories: fiveAttempts,
    catchUpOnForges: fiveAttempts,
    listAbandonedRuns: fiveAttempts,
    removeOldData: fiveAttempts,
    // delivery
    actOnDelivery: forgeCall,
    // limitEmail
    recordLimitEmail: email,
    sendEmail: email,
    // dailyReset
    readLocalDate: { startToCloseTimeout: "1m", retry: { maximumInterval: "1m", maximumAttempts: 1500 } },
    // keyCheck
    checkStoredKey: { startToCloseTimeout: "10s", retry: { maximumAttempts: 1 } },
  } satisfies Record<keyof Activities, ActivityOptions>;
}

/** The activities as a workflow calls them, each under its own policy. */
export function stepsFor(input: Partial<RunRef> = {}): Activities {
  const steps = Object.entries(policiesFor(input)).map(([name, options]) => [name, proxyActivities(options)[name]]);
  return Object.fromEntries(steps);
}
