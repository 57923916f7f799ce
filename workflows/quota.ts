import { WorkflowExecutionAlreadyStartedError } from "@temporalio/common";
import {
  allHandlersFinished,
  condition,
  continueAsNew,
  setHandler,
  startChild,
  workflowInfo,
} from "@temporalio/workflow";
import { Ledger } from "../domain/quota/ledger.ts";
import type { LimitNotice } from "../domain/quota/types.ts";
import {
  admitUpdate,
  drawUpdate,
  holdSignal,
  limitEmailWorkflow,
  limitLiftedSignal,
  limitsChangedSignal,
  newDaySignal,
  overruledSignal,
  quotaQuery,
  type quotaWorkflow,
  releaseSignal,
  signalIfRunning,
  withdrawSignal,
} from "./contracts.ts";

/** A worker that takes over must replay all the events of a run within one workflow task, while every admission waits. */
const EVENTS_PER_RUN = 200;
/** Temporal allows 2,000 pending signals. */
const SIGNALS_AT_ONCE = 100;

/** Holds the day's runs and dollars of one repository, or of the instance, and wakes the reviews that wait for them. */
export const quota: typeof quotaWorkflow = async (input) => {
  const ledger = new Ledger(input.state);
  const { state } = ledger;
  setHandlers(ledger, input.sendsEmail);

  const isLong = () =>
    workflowInfo().continueAsNewSuggested || workflowInfo().historyLength >= (input.eventsPerRun ?? EVENTS_PER_RUN);
  do {
    const liftMs = ledger.nextLiftMs;
    const hasWork = () => state.woken.length + state.notices.length > 0 || ledger.nextLiftMs !== liftMs || isLong();
    if (liftMs === null) await condition(hasWork);
    else await condition(hasWork, Math.max(1, liftMs - Date.now()));

    ledger.wake(({ liftsAtMs }) => liftsAtMs !== undefined && liftsAtMs <= Date.now());
    await Promise.all([
      ...state.notices.splice(0).map(startEmail),
      ...state.woken.splice(0, SIGNALS_AT_ONCE).map((id) => signalIfRunning(id, limitLiftedSignal)),
    ]);
  } while (!isLong());
  await condition(allHandlersFinished);
  return continueAsNew<typeof quota>({ ...input, state });
};

/** No handler waits for anything, so none can interleave with another or be cut off by a new run. */
function setHandlers(ledger: Ledger, sendsEmail: boolean): void {
  setHandler(quotaQuery, () => ({ ...ledger.totals, waiters: ledger.state.waiters }));
  setHandler(releaseSignal, (runId, usd) => ledger.release(runId, usd));
  setHandler(holdSignal, (runId, hold) => void ledger.hold(runId, hold));
  setHandler(withdrawSignal, (runId, attempt) => ledger.withdraw(runId, attempt));
  setHandler(overruledSignal, (runId, repositoryId, denial, attempt) => {
    ledger.withdraw(runId, attempt);
    ledger.notify(repositoryId, denial);
  });
  setHandler(newDaySignal, (date) => ledger.startDay(date, Date.now()));
  setHandler(limitsChangedSignal, (date) => {
    ledger.startDay(date, Date.now());
    ledger.wake(() => true);
  });
  // Last, so that at the start of a run the signals that came before an update are applied before it.
  setHandler(admitUpdate, (request) => {
    const decision = ledger.admit(request, Date.now());
    if (sendsEmail && "denial" in decision) ledger.notify(request.repositoryId, decision.denial);
    return decision;
  });
  setHandler(drawUpdate, (draw) => ledger.draw(draw, Date.now()));
}

async function startEmail(notice: LimitNotice): Promise<void> {
  const workflowId = `${workflowInfo().workflowId}/email/${notice.date}`;
  try {
    await startChild(limitEmailWorkflow, { workflowId, args: [notice], parentClosePolicy: "ABANDON" });
  } catch (error) {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
  }
}
