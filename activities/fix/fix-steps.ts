import { nudgeRun } from "../../app/pulls/notify.ts";
import { concludeRun } from "../../app/runs/conclude.ts";
import type { Services } from "../../app/services.ts";
import { type Ending, isActive } from "../../domain/run.ts";
import type { Usage } from "../../domain/spend/budget.ts";
import type { Db } from "../../infra/db/database.ts";
import { findPullByNumber } from "../../infra/db/pulls.ts";
import { findOutcome } from "../../infra/db/run-data.ts";
import { getRunScope, listTaskRuns, type RunContext, updateActiveRun, withRunLocked } from "../../infra/db/runs.ts";
import type { Pull } from "../../infra/db/schema/pulls.ts";
import { holdFixIfAccessEnded } from "./hold-fix.ts";

/** A follow-up waits for the runs before it, and then starts from what they pushed. */
export function beginFix({ db }: Services, runId: string): Promise<"begun" | "wait"> {
  return withRunLocked(db, runId, async (tx, context) => {
    const { pull, run, task } = context;
    const isBehind = (await listTaskRuns(tx, task.id)).some(
      (other) => other.number < run.number && isActive(other.state),
    );
    if (isBehind) return "wait";
    const { headSha } = (await findOpenFixPull(tx, context)) ?? pull;
    if (run.state === "queued") await updateActiveRun(tx, runId, { state: "running", headSha, baseSha: pull.baseSha });
    return "begun";
  });
}

/** Says what to do with the agent's patch, and marks the run as waiting while a person must decide. */
export async function judgeFix(services: Services, runId: string): Promise<"deliver" | "drop" | "wait"> {
  const judgement = await withRunLocked(services.db, runId, async (tx, { pull, run }) => {
    const outcome = await findOutcome(tx, runId, "fix");
    if (!isActive(run.state) || !outcome || !("fix" in outcome)) return "drop";
    // An approval for the whole pull request covers later patches, not one that was already waiting.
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

/** Also wakes the follow-up that waits for this run. */
export async function concludeFix(services: Services, runId: string, ending: Ending, usage: Usage): Promise<void> {
  await concludeRun(services, runId, ending, usage);
  const { task } = await getRunScope(services.db, runId);
  const next = (await listTaskRuns(services.db, task.id)).find((run) => isActive(run.state));
  if (next) await nudgeRun(services, next.workflowId);
}

/** The pull request that an earlier run of the task opened, while it is open. A follow-up builds on it. */
export async function findOpenFixPull(db: Db, { repository, task }: RunContext): Promise<Pull | undefined> {
  const pull = task.fixPullNumber === null ? undefined : await findPullByNumber(db, repository.id, task.fixPullNumber);
  return pull?.state === "open" ? pull : undefined;
}
