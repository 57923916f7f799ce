import { withdrawStandingApproval } from "../../app/access/standing-approval.ts";
import { stopBySettings } from "../../app/runs/cancel.ts";
import { authorWrites, denialOfRequester } from "../../app/runs/requester.ts";
import type { Services } from "../../app/services.ts";
import type { Failure } from "../../domain/run.ts";
import { getRunContext, type RunContext, updateActiveRun, withRunLocked } from "../../infra/db/runs.ts";
import { addSystemLine } from "../../infra/db/transcript.ts";

/**
 * Someone in whose name the patch would go out, and who no longer has write access. That is whoever decided on it and, if
 * nobody has looked at it, whoever asked for it or else wrote the pull request.
 */
async function findWhoLostAccess(services: Services, { repository, pull, run }: RunContext) {
  const { id, decision, requestedBy: by } = run;
  if (decision && (await denialOfRequester(services, repository, { id: decision.commandId, by: decision.by })))
    return { login: decision.by, role: `who ${decision.approved ? "approved" : "refused"} it` };
  if (decision && !decision.standing) return null;
  if (by) return (await denialOfRequester(services, repository, { id, by })) && { login: by, role: "who asked for it" };
  const writes = await authorWrites(services, repository, pull);
  return writes ? null : { login: pull.author, role: "the pull request's author" };
}

/** `cancelRuns` skips a run whose push may have arrived. This finds a cancellation that it missed for that reason. */
function missedCancellation(context: RunContext): Failure | null {
  const { pull, run } = context;
  if (run.commitSha === null) return null;
  if (pull.state === "closed") return { title: "Cancelled", message: "The pull request was closed before the push." };
  const stop = run.decision ? null : stopBySettings(context);
  return stop && { title: stop.title, message: stop.message };
}

/**
 * Makes a patch wait for approval if someone in whose name it would be pushed has lost write access, or if its standing
 * approval was withdrawn. Cancels one that is no longer wanted. Says whether it did either. Call it only when the commit is
 * known not to have been pushed.
 */
export async function holdFixIfAccessEnded(services: Services, runId: string): Promise<boolean> {
  const lost = await findWhoLostAccess(services, await getRunContext(services.db, runId));
  return withRunLocked(services.db, runId, async (tx, context) => {
    const { pull, run } = context;
    const failure = missedCancellation(context);
    if (failure) {
      await updateActiveRun(tx, runId, { state: "cancelled", commitSha: null, failure });
      return true;
    }
    if (run.state === "waiting") {
      // An earlier attempt held it, and died before it could say so.
      await updateActiveRun(tx, runId, { commitSha: null });
      return true;
    }
    if (!lost && !(run.decision?.standing && pull.fixesApprovedBy === null)) return false;
    if (pull.fixesApprovedBy === lost?.login) await withdrawStandingApproval(tx, pull, null);
    const fix = run.fix && { ...run.fix, needsApproval: true };
    const why = lost
      ? `${lost.login}, ${lost.role}, no longer has write access`
      : "the approval of later fixes was withdrawn";
    if (await updateActiveRun(tx, runId, { state: "waiting", decision: null, commitSha: null, fix }))
      await addSystemLine(tx, runId, `The patch waits for approval: ${why}.`);
    return true;
  });
}
