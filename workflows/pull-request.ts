import {
  condition,
  continueAsNew,
  getExternalWorkflowHandle,
  ParentClosePolicy,
  setHandler,
  startChild,
  uuid4,
  workflowInfo,
} from "@temporalio/workflow";
import type { Launch, Look } from "../activities/types.ts";
import { changedSignal, limitLiftedSignal, type pullRequestWorkflow, type RunWorkflow } from "./contracts.ts";
import { endingOf } from "./support/ending.ts";
import { Publisher } from "./support/publisher.ts";
import { stepsFor } from "./support/steps.ts";

const MAX_EVENTS = 2000;
/** A branch that is pushed to without pause is still reviewed. */
const MAX_QUIET_WAITS = 5;

/** Runs one review at a time, starts fixes, and stops whatever a push, a closing or a person has cancelled. */
export const pullRequest: typeof pullRequestWorkflow = async (ref) => {
  const { pullId } = ref;
  const steps = stepsFor(ref);
  const publisher = new Publisher(() => steps.publish(pullId));
  let isHosted = false;
  let isOpen = true;
  let hasChanged = true;
  let reviewing: string | null = null;
  const wake = () => {
    hasChanged = true;
  };
  setHandler(changedSignal, wake);
  setHandler(limitLiftedSignal, wake);

  async function launch(started: Launch | null): Promise<void> {
    if (!started) return;
    const { workflowType, workflowId, run } = started;
    const child = await startChild<RunWorkflow>(workflowType, {
      workflowId,
      args: [run],
      parentClosePolicy: ParentClosePolicy.ABANDON,
      typedSearchAttributes: workflowInfo().typedSearchAttributes,
    });
    // A fix may wait for weeks, longer than one history lasts, so it reports back by itself. So does an answer.
    if (workflowType !== "review") return;
    reviewing = run.id;
    void endingOf(() => child.result()).then(async ({ kind }) => {
      if (kind !== "finished") await endingOf(() => steps.concludeAbandoned(run.id));
      if (reviewing === run.id) reviewing = null;
      wake();
    });
  }

  async function stop({ runId, workflowId }: Look["toStop"][number]): Promise<void> {
    await getExternalWorkflowHandle(workflowId)
      .cancel()
      .catch(() => steps.concludeAbandoned(runId));
  }

  async function waitForQuietBranch(): Promise<void> {
    for (let waits = 0; waits < MAX_QUIET_WAITS && hasChanged; waits++) {
      hasChanged = false;
      await condition(() => hasChanged, ref.quietMs);
    }
  }

  async function reconcile(): Promise<void> {
    const look = await steps.lookAtPull(pullId);
    ({ isOpen, isHosted } = look);
    await Promise.all(look.toStop.map(stop));
    if (reviewing && !look.hasActiveReview) {
      const isSuperseded = look.due === "review" && look.toStop.some(({ runId }) => runId === reviewing);
      await condition(() => !reviewing);
      if (isSuperseded) await waitForQuietBranch();
      return wake();
    }
    for (const intentId of look.askIds) await launch(await steps.startRun(pullId, intentId, null));
    if (look.askIds.length > 0) return wake();
    if (look.hasCommands) return steps.obeyCommands(pullId).then(wake);
    if (look.due) await launch(await steps.startRun(pullId, uuid4(), look.due));
  }

  const isOver = () => !isOpen && !reviewing && !publisher.isBusy;
  for (;;) {
    await condition(() => hasChanged || isOver());
    if (!hasChanged) return;
    hasChanged = false;
    const { kind } = await endingOf(reconcile);
    if (kind === "cancelled") return;
    if (kind === "faulted") await steps.lookAgainLater(pullId);
    const { historyLength, continueAsNewSuggested } = workflowInfo();
    const isLong = continueAsNewSuggested || historyLength > (ref.mostEvents ?? MAX_EVENTS);
    if (isLong && !reviewing && !publisher.isBusy && isOpen) await continueAsNew<typeof pullRequest>(ref);
    if (isHosted) publisher.request();
  }
};
