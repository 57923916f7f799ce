import { eq } from "drizzle-orm";
import { changePull } from "../../app/pulls/change-pull.ts";
import type { Conclusion } from "../../domain/check.ts";
import { assemble } from "../../domain/review/assemble.ts";
import { withDollarAdvice } from "../../domain/review/dollar-advice.ts";
import { type Ending, type Failure, isActive } from "../../domain/review/run.ts";
import { failureCheck } from "../../domain/review/verdict.ts";
import type { Usage } from "../../domain/spend/budget.ts";
import { findCheck, saveCheck } from "../../infra/db/checks.ts";
import type { Db } from "../../infra/db/database.ts";
import { knownSecrets } from "../../infra/db/known-secrets.ts";
import { findSnapshot, listOutcomes } from "../../infra/db/run-data.ts";
import { getRunContext, type RunContext, updateActiveRun } from "../../infra/db/runs.ts";
import { runs } from "../../infra/db/schema/tasks.ts";
import { isOutOfSpace } from "../../infra/system/disk.ts";
import type { Dependencies } from "../support/dependencies.ts";
import { type FinishedReview, recordReview } from "./record-review.ts";

export function createPostResult(deps: Dependencies) {
  const { db, log, publicUrl } = deps;

  /** Concludes a review in one transaction, so a second attempt finds it concluded and adds nothing. */
  return async function postResult(runId: string, ending: Ending, usage: Usage): Promise<Conclusion | null> {
    const { repository, pull } = await getRunContext(db, runId);
    const leftToday = (await deps.leftToday?.(repository)) ?? null;
    const setting = { publicUrl, leftToday };
    // No signal: the pull request's workflow awaits this run, and the sweep wakes it should it have lost track.
    return changePull({ db }, pull.id, async (tx) => {
      const context = await getRunContext(tx, runId);
      const { run } = context;
      await tx.update(runs).set({ usage }).where(eq(runs.id, runId));
      if (isActive(run.state)) {
        // Under a savepoint: a result that cannot be stored must still end in a check. A lost connection or a full disk fails both.
        await tx
          .transaction((savepoint) => conclude(savepoint, context, ending, setting))
          .catch(async (err) => {
            if (isOutOfSpace(err)) throw err;
            await conclude(
              tx,
              context,
              { kind: "faulted", message: "The result could not be stored. Try again." },
              setting,
            );
            log.error({ err, runId }, "A review's result could not be stored");
          });
      }
      return (await findCheck(tx, pull.id, run.headSha))?.check.conclusion ?? null;
    });
  };
}

async function conclude(
  tx: Db,
  context: RunContext,
  ending: Ending,
  setting: Pick<FinishedReview, "publicUrl" | "leftToday">,
): Promise<void> {
  const { pull, run } = context;
  const end = async (state: "failed" | "cancelled", failure: Failure) => {
    await updateActiveRun(tx, run.id, { state, failure });
    await saveCheck(tx, pull.id, run.headSha, failureCheck(state === "failed" ? "failure" : "cancelled", failure));
  };
  if (ending.kind === "cancelled")
    return end("cancelled", { title: "Cancelled", message: "The review was cancelled." });
  if (ending.kind === "faulted") return end("failed", { title: "The review could not run", message: ending.message });

  const [snapshot, outcomes] = [await findSnapshot(tx, run.id), await listOutcomes(tx, run.id)];
  if (!snapshot) throw new Error("The review has no snapshot");
  const assembled = assemble(snapshot, outcomes, run.config, await knownSecrets(tx, context.task));
  const [failure] = assembled.failures;
  if (!assembled.isAnswered && failure) return end("failed", withDollarAdvice(failure, [], run.config));
  await recordReview(tx, context, { ...setting, snapshot, outcomes, assembled });
}
