import { Problem } from "../../domain/errors.ts";
import type { ApprovalDecision } from "../../domain/fix/order.ts";
import { branchMovedMessage, destinationOf, hasBranchMoved } from "../../domain/fix/queue.ts";
import { isActive } from "../../domain/run.ts";
import type { Db } from "../../infra/db/database.ts";
import { recordPullEvent } from "../../infra/db/events.ts";
import { placeFix } from "../../infra/db/fixes.ts";
import { updatePull } from "../../infra/db/pulls.ts";
import { type RunContext, updateActiveRun, withRunLocked } from "../../infra/db/runs.ts";
import type { Services } from "../services.ts";
import { nudgeRun } from "./notify.ts";

/** The first decision stands, also when it comes before the patch does. Returns the one that stands. */
export async function decideFix(
  services: Services,
  runId: string,
  decision: ApprovalDecision,
): Promise<ApprovalDecision> {
  const { first, workflowId } = await withRunLocked(services.db, runId, async (tx, context) => {
    const { run, pull } = context;
    if (run.decision) {
      if (isSame(run.decision, decision)) return { first: run.decision, workflowId: run.workflowId };
      throw alreadyDecided(run.decision);
    }
    if (!run.fix?.needsApproval) throw new Problem(409, "no_approval_needed", "This run does not wait for approval.");
    if (!isActive(run.state)) {
      const message = `The run has already finished: it is ${run.state}. ${run.failure?.message ?? ""}`;
      throw new Problem(409, "already_finished", message.trim(), { current_status: run.state });
    }
    const fix = await placeFix(tx, context);
    if (decision.approved && hasBranchMoved(fix))
      throw new Problem(409, "branch_moved", branchMovedMessage(destinationOf(fix).branch));
    await saveDecision(tx, context, decision);
    if (decision.approved && decision.scope === "pull") await updatePull(tx, pull.id, { fixesApprovedBy: decision.by });
    return { first: decision, workflowId: run.workflowId };
  });
  await nudgeRun(services, workflowId);
  return first;
}

/** Stores a decision, and its event. Call it under the pull request's lock. */
export async function saveDecision(tx: Db, { pull, task, run }: RunContext, decision: ApprovalDecision): Promise<void> {
  const { approved, by, scope, feedback, standing } = decision;
  await updateActiveRun(tx, run.id, { decision });
  await recordPullEvent(tx, pull, {
    actor: by,
    action: approved ? "patch.approved" : "patch.rejected",
    after: { task: task.number, run: run.number, scope, feedback, ...(standing && { standing }) },
  });
}

export function alreadyDecided({ approved, by }: Pick<ApprovalDecision, "approved" | "by">): Problem {
  const message = `${by} has already ${approved ? "approved" : "rejected"} this patch.`;
  return new Problem(409, "already_decided", message, { approved, by });
}

function isSame(a: ApprovalDecision, b: ApprovalDecision): boolean {
  return a.approved === b.approved && a.feedback === b.feedback && a.scope === b.scope;
}
