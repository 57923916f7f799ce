import { type ApprovalDecision, withFeedback } from "../../../domain/fix/order.ts";
import { type Ending, type Failure, isActive } from "../../../domain/run.ts";
import { paragraphs } from "../../../domain/wording.ts";
import type { Db } from "../../../infra/db/database.ts";
import { addIntent } from "../../../infra/db/intents.ts";
import { findOutcome } from "../../../infra/db/run-data.ts";
import { getRunContext, listTaskRuns, type RunContext, updateActiveRun } from "../../../infra/db/runs.ts";
import { endRun, type RunEnd } from "../../pulls/cancel-runs.ts";

/** Says why nothing was pushed. A fix that was pushed has been ended by `deliverFix`. */
export async function saveFixResult(tx: Db, runId: string, ending: Ending): Promise<void> {
  const context = await getRunContext(tx, runId);
  if (isActive(context.run.state)) await endRun(tx, context, await decideEnd(tx, context, ending));
}

const cancelled = (failure: Failure): RunEnd => ({ state: "cancelled", failure });

/** Feedback on a refused patch also asks for another attempt. */
async function decideEnd(tx: Db, context: RunContext, ending: Ending): Promise<RunEnd> {
  const { run } = context;
  if (ending.kind === "cancelled") return cancelled({ title: "Cancelled", message: "The fix was cancelled." });
  if (ending.kind === "faulted")
    return { state: "failed", commitSha: null, failure: { title: "The fix failed", message: ending.message } };
  const outcome = await findOutcome(tx, run.id, "fix");
  if (outcome && "failure" in outcome) return { state: "failed", failure: outcome.failure };
  if (run.decision?.approved === false) {
    const { by, feedback } = run.decision;
    if (feedback !== "") await passOnFeedback(tx, context, run.decision);
    return cancelled({ title: `Rejected by ${by}`, message: `${by} rejected the patch.` });
  }
  if (run.state === "waiting")
    return cancelled({ title: "Not approved in time", message: "Nobody decided on the patch in time." });
  if (run.state === "queued")
    return cancelled({
      title: "Never started",
      message: "It waited a day for an earlier fix, and spent nothing. Ask for it again.",
    });
  return { state: "ready", summary: paragraphs("The agent changed nothing.", run.summary) };
}

/** A follow-up that is queued is the next attempt. Without one, another is asked for. */
async function passOnFeedback(tx: Db, { run, task, pull }: RunContext, decision: ApprovalDecision): Promise<void> {
  const { by, feedback, commandId } = decision;
  const comments = run.fix?.comments;
  const next = (await listTaskRuns(tx, task.id)).find(({ state, number }) => state === "queued" && number > run.number);
  if (next?.fix) return void (await updateActiveRun(tx, next.id, { fix: withFeedback(next.fix, feedback, comments) }));
  const intent = { kind: "fix", taskId: task.id, instructions: feedback, comments } as const;
  // Under a command's id, its writer's access is checked on the forge, and the command is followed up.
  await addIntent(tx, { id: commandId, pullId: pull.id, by, intent });
}
