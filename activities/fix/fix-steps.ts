import { eq } from "drizzle-orm";
import { changePull } from "../../app/pulls/change-pull.ts";
import { nudgeRun } from "../../app/pulls/notify.ts";
import type { Services } from "../../app/services.ts";
import { type Ending, type Failure, isActive } from "../../domain/review/run.ts";
import type { Usage } from "../../domain/spend/budget.ts";
import { paragraphs } from "../../domain/wording.ts";
import type { Db } from "../../infra/db/database.ts";
import { addIntent } from "../../infra/db/intents.ts";
import { findOutcome } from "../../infra/db/run-data.ts";
import { getRunContext, listTaskRuns, type RunContext, updateActiveRun, withRunLocked } from "../../infra/db/runs.ts";
import { type Run, runs } from "../../infra/db/schema/tasks.ts";
import { findOpenFixPull } from "./fix-pull.ts";
import { holdFixIfAccessEnded } from "./hold-fix.ts";

export function createFixSteps(services: Services) {
  const { db } = services;

  /** A follow-up waits for the runs before it, and then starts from what they pushed. */
  function beginFix(runId: string): Promise<"begun" | "wait"> {
    return withRunLocked(db, runId, async (tx, context) => {
      const { pull, run, task } = context;
      const isBehind = (await listTaskRuns(tx, task.id)).some(
        (other) => other.number < run.number && isActive(other.state),
      );
      if (isBehind) return "wait";
      const { headSha } = (await findOpenFixPull(tx, context)) ?? pull;
      if (run.state === "queued")
        await updateActiveRun(tx, runId, { state: "running", headSha, baseSha: pull.baseSha });
      return "begun";
    });
  }

  /** Says what to do with the agent's patch, and marks the run as waiting while a person must decide. */
  async function judgeFix(runId: string): Promise<"deliver" | "drop" | "wait"> {
    const judgement = await withRunLocked(db, runId, async (tx, { pull, run }) => {
      const outcome = await findOutcome(tx, runId, "fix");
      if (!isActive(run.state) || !outcome || !("fix" in outcome)) return "drop";
      // A patch that was already waiting is not one of the later ones that such an approval covers.
      const standing = run.state !== "waiting" &&
        pull.fixesApprovedBy && {
          approved: true,
          feedback: "",
          scope: "pull" as const,
          by: pull.fixesApprovedBy,
          standing: true as const,
        };
      const decision = run.decision ?? ((run.fix?.needsApproval && standing) || null);
      const hasPatch = outcome.fix.patch !== "";
      const waits = hasPatch && run.fix?.needsApproval && !decision;
      await updateActiveRun(tx, runId, {
        state: waits ? "waiting" : "running",
        summary: outcome.fix.summary,
        decision,
      });
      if (waits) return "wait";
      if (!hasPatch) return "drop";
      return decision?.approved === false ? "refused" : "deliver";
    });
    if (judgement === "drop" || judgement === "wait") return judgement;
    if (await holdFixIfAccessEnded(services, runId)) return "wait";
    return judgement === "refused" ? "drop" : "deliver";
  }

  async function concludeFix(runId: string, ending: Ending, usage: Usage): Promise<void> {
    const { pull, task } = await getRunContext(db, runId);
    await changePull(services, pull.id, async (tx) => {
      const locked = await getRunContext(tx, runId);
      await tx.update(runs).set({ usage }).where(eq(runs.id, runId));
      if (isActive(locked.run.state)) await conclude(tx, locked, ending);
    });
    const next = (await listTaskRuns(db, task.id)).find((run) => isActive(run.state));
    if (next) await nudgeRun(services, next.workflowId);
  }

  return { beginFix, judgeFix, concludeFix };
}

async function conclude(tx: Db, { run, task, pull }: RunContext, ending: Ending): Promise<unknown> {
  const end = (state: "failed" | "cancelled", failure: Failure) => updateActiveRun(tx, run.id, { state, failure });
  if (ending.kind === "cancelled") return end("cancelled", { title: "Cancelled", message: "The fix was cancelled." });
  if (ending.kind === "faulted") {
    return updateActiveRun(tx, run.id, {
      state: "failed",
      commitSha: null,
      failure: { title: "The fix failed", message: ending.message },
    });
  }
  const outcome = await findOutcome(tx, run.id, "fix");
  if (outcome && "failure" in outcome) return end("failed", outcome.failure);
  if (run.decision?.approved === false) {
    const { by, feedback } = run.decision;
    if (feedback !== "")
      await addIntent(tx, {
        pullId: pull.id,
        by,
        intent: { kind: "fix", taskId: task.id, instructions: feedback, comments: run.fix?.comments },
      });
    return end("cancelled", { title: `Refused by ${by}`, message: `${by} refused the patch.` });
  }
  if (run.state === "waiting")
    return end("cancelled", { title: "Not approved in time", message: "Nobody decided on the patch in time." });
  if (run.state === "queued")
    return end("cancelled", { title: "Never started", message: "An earlier run of this task never ended." });
  return updateActiveRun(tx, run.id, { state: "ready", summary: noChangeSummary(run) });
}

function noChangeSummary({ summary }: Run): string {
  return paragraphs("The agent changed nothing.", summary);
}
