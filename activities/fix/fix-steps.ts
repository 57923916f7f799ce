import { saveDecision } from "../../app/pulls/decide.ts";
import { forgeOf } from "../../app/pulls/forge-of.ts";
import { wakeFixes } from "../../app/pulls/wake-fixes.ts";
import { concludeRun } from "../../app/runs/conclude.ts";
import type { Services } from "../../app/services.ts";
import type { ApprovalDecision } from "../../domain/fix/order.ts";
import {
  branchMovedMessage,
  destinationOf,
  findBlocker,
  hasBranchMoved,
  isPushUnseen,
  startOf,
} from "../../domain/fix/queue.ts";
import { type Ending, isActive } from "../../domain/run.ts";
import type { Usage } from "../../domain/spend/budget.ts";
import type { Db } from "../../infra/db/database.ts";
import { listActiveFixes, listFindingsToFix, listFixRuns, placeFix } from "../../infra/db/fixes.ts";
import { findOutcome } from "../../infra/db/run-data.ts";
import { getRunContext, getRunScope, type RunContext, updateActiveRun, withRunLocked } from "../../infra/db/runs.ts";
import { holdFixIfAccessEnded } from "./hold-fix.ts";

const NOTHING_LEFT = { title: "Nothing left to fix", message: "Its findings were fixed or dismissed before it began." };

/** A fix waits for those before it in its task and on its branch, and then starts from what they pushed. */
export async function beginFix(services: Services, runId: string): Promise<"begun" | "wait"> {
  await noteProtectedBranch(services, await getRunContext(services.db, runId));
  return withRunLocked(services.db, runId, async (tx, context) => {
    const { pull, run, repository } = context;
    if (run.state !== "queued") return "begun";
    const fix = await placeFix(tx, context);
    if (findBlocker(fix, await listActiveFixes(tx, repository.id))) return "wait";
    const earlier = destinationOf(fix).isNew ? [] : await listFixRuns(tx, pull.id);
    if (earlier.some((other) => isPushUnseen(startOf(fix), other.run, new Date()))) return "wait";
    // Approval may have been turned on while it was queued.
    const order = run.fix && repository.settings?.fix_approval ? { ...run.fix, needsApproval: true } : run.fix;
    const start = { headSha: startOf(fix).headSha, baseSha: pull.baseSha, fix: order };
    if (await hasWork(tx, context)) await updateActiveRun(tx, runId, { state: "running", ...start });
    else await updateActiveRun(tx, runId, { state: "cancelled", failure: NOTHING_LEFT });
    return "begun";
  });
}

/** So that the queue and the approver know where the patch will go. The delivery asks again, so a failure can pass. */
async function noteProtectedBranch(services: Services, { repository, pull, run }: RunContext): Promise<void> {
  if (run.state !== "queued" || run.fix?.delivery !== "commit" || run.fix.isBranchProtected) return;
  const isProtected = await forgeOf(services, repository)
    .then((forge) => forge.isProtected(pull.headRef))
    .catch((err) => services.log.warn({ err, runId: run.id }, "A branch's protection could not be read"));
  if (!isProtected) return;
  await withRunLocked(services.db, run.id, (tx, { run: { fix } }) =>
    updateActiveRun(tx, run.id, { fix: fix && { ...fix, isBranchProtected: true } }),
  );
}

async function hasWork(tx: Db, context: RunContext): Promise<boolean> {
  const { fix } = context.run;
  return Boolean(fix?.instructions || fix?.comments?.length || (await listFindingsToFix(tx, context)).length);
}

/** Says what to do with the agent's patch, and marks the run as waiting while a person must decide. */
export async function judgeFix(services: Services, runId: string): Promise<"deliver" | "drop" | "wait"> {
  const judgement = await withRunLocked(services.db, runId, async (tx, context) => {
    const { run } = context;
    const outcome = await findOutcome(tx, runId, "fix");
    if (!isActive(run.state) || !outcome || !("fix" in outcome)) return "drop";
    const { patch, summary } = outcome.fix;
    const isUndecided = patch !== "" && run.fix?.needsApproval && !run.decision;
    const fix = await placeFix(tx, context);
    if (isUndecided && hasBranchMoved(fix)) {
      const failure = { title: "The branch has moved", message: branchMovedMessage(destinationOf(fix).branch) };
      await updateActiveRun(tx, runId, { state: "cancelled", summary, failure });
      return "drop";
    }
    const standing = isUndecided && standingDecision(context);
    if (standing) await saveDecision(tx, context, standing);
    const waits = isUndecided && !standing;
    await updateActiveRun(tx, runId, { state: waits ? "waiting" : "running", summary });
    if (waits) return "wait";
    if (patch === "") return "drop";
    return run.decision?.approved === false ? "refused" : "deliver";
  });
  if (judgement === "drop" || judgement === "wait") return judgement;
  if (await holdFixIfAccessEnded(services, runId)) return "wait";
  return judgement === "refused" ? "drop" : "deliver";
}

/** An approval for the whole pull request covers later patches, not one that was already waiting. */
function standingDecision({ pull, run }: RunContext): ApprovalDecision | null {
  if (run.state === "waiting" || !pull.fixesApprovedBy) return null;
  return { approved: true, feedback: "", scope: "pull", by: pull.fixesApprovedBy, standing: true };
}

/** Also wakes the fixes that wait for this run. */
export async function concludeFix(services: Services, runId: string, ending: Ending, usage: Usage): Promise<void> {
  await concludeRun(services, runId, ending, usage);
  await wakeFixes(services, (await getRunScope(services.db, runId)).repository.id);
}
