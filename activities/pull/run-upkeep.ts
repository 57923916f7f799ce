import { eq } from "drizzle-orm";
import { changePull } from "../../app/pulls/change-pull.ts";
import { releaseRun } from "../../app/quota/client.ts";
import type { Services } from "../../app/services.ts";
import { isReview } from "../../domain/pull/policy.ts";
import { failureCheck } from "../../domain/review/verdict.ts";
import { saveCheck } from "../../infra/db/checks.ts";
import { closeGrantsOf, runUsage } from "../../infra/db/journal.ts";
import { getRunContext, getRunScope, updateActiveRun } from "../../infra/db/runs.ts";
import { runs } from "../../infra/db/schema/tasks.ts";
import { tellThread } from "../answer/tell-thread.ts";

const ABANDONED = {
  title: "The run was ended from outside",
  message: "Its workflow was terminated. Ask for it again.",
};

export function createRunUpkeep(services: Services) {
  const { db } = services;

  async function releaseQuota(runId: string, usd: number | null): Promise<void> {
    await releaseRun(services, (await getRunScope(db, runId)).repository, { runId, usd });
  }

  /** Concludes a run whose workflow can no longer do so. */
  async function concludeAbandoned(runId: string): Promise<void> {
    await closeGrantsOf(db, runId);
    const usage = await runUsage(db, runId);
    await releaseQuota(runId, usage.usd);
    // The pull request's workflow may be gone too. The sweep then starts it, so that the forge is told.
    await changePull({ db }, (await getRunContext(db, runId)).pull.id, async (tx, pull) => {
      const { run } = await getRunScope(tx, runId);
      await tx.update(runs).set({ usage }).where(eq(runs.id, runId));
      const ended = await updateActiveRun(tx, runId, { state: "failed", failure: ABANDONED });
      if (ended && isReview(run)) await saveCheck(tx, pull.id, run.headSha, failureCheck("failure", ABANDONED));
      if (!run.usage) await tellThread(tx, runId);
    });
  }

  /** Has the sweep wake the pull request's workflow, after a step that failed. */
  async function lookAgainLater(pullId: string): Promise<void> {
    await changePull({ db }, pullId);
  }

  return { releaseQuota, concludeAbandoned, lookAgainLater };
}
