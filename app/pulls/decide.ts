import { Problem } from "../../domain/errors.ts";
import type { ApprovalDecision } from "../../domain/fix/order.ts";
import { isActive } from "../../domain/run.ts";
import { updatePull } from "../../infra/db/pulls.ts";
import { updateActiveRun, withRunLocked } from "../../infra/db/runs.ts";
import type { Services } from "../services.ts";
import { nudgeRun } from "./notify.ts";

/** The first decision stands, also when it comes before the patch does. Returns the one that stands. */
export async function decideFix(
  services: Services,
  runId: string,
  decision: ApprovalDecision,
): Promise<ApprovalDecision> {
  const { standing, workflowId } = await withRunLocked(services.db, runId, async (tx, { run, pull }) => {
    if (run.decision) {
      if (isSame(run.decision, decision)) return { standing: run.decision, workflowId: run.workflowId };
      const { by, approved } = run.decision;
      throw new Problem(409, "already_decided", `${by} has already ${approved ? "approved" : "refused"} this patch.`, {
        approved,
        by,
      });
    }
    if (!run.fix?.needsApproval) throw new Problem(409, "no_approval_needed", "This run does not wait for approval.");
    if (!isActive(run.state)) {
      throw new Problem(409, "already_finished", `The run has already finished: it is ${run.state}.`, {
        current_status: run.state,
      });
    }
    await updateActiveRun(tx, runId, { decision });
    if (decision.approved && decision.scope === "pull") await updatePull(tx, pull.id, { fixesApprovedBy: decision.by });
    return { standing: decision, workflowId: run.workflowId };
  });
  await nudgeRun(services, workflowId);
  return standing;
}

function isSame(a: ApprovalDecision, b: ApprovalDecision): boolean {
  return a.approved === b.approved && a.feedback === b.feedback && a.scope === b.scope;
}
