import { eq } from "drizzle-orm";
import type { Conclusion } from "../../domain/check.ts";
import { assemble } from "../../domain/review/assemble.ts";
import { withDollarAdvice } from "../../domain/review/dollar-advice.ts";
import { type Ending, type Failure, isActive } from "../../domain/review/run.ts";
import { failureCheck } from "../../domain/review/verdict.ts";
import type { Usage } from "../../domain/spend/budget.ts";
import { findCheck, saveCheck } from "../../infra/db/checks.ts";
import type { Db } from "../../infra/db/database.ts";
import { knownSecrets } from "../../infra/db/known-secrets.ts";
import { updatePull } from "../../infra/db/pulls.ts";
import { findSnapshot, listOutcomes } from "../../infra/db/run-data.ts";
import { getRunContext, type RunContext, updateActiveRun, withRunLocked } from "../../infra/db/runs.ts";
import { runs } from "../../infra/db/schema/tasks.ts";
import { isOutOfSpace } from "../../infra/system/disk.ts";
import type { Dependencies } from "../support/dependencies.ts";
import { type FinishedReview, recordReview } from "./record-review.ts";

export function createPostResult(deps: Dependencies) {
  const { db, log, publicUrl } = deps;

  /** Concludes a review in one transaction, so a second attempt finds it concluded and adds nothing. */
  return async function postResult(runId: string, ending: Ending, usage: Usage): Promise<Conclusion | null> {
    const leftToday = (await deps.leftToday?.((await getRunContext(db, runId)).repository)) ?? null;
    const setting = { publicUrl, leftToday };
    return withRunLocked(db, runId, async (tx, context) => {
      const { pull, run } = context;
      await tx.update(runs).set({ usage }).where(eq(runs.id, runId));
      // The sweep then wakes the pull request's workflow, should it have lost track of this run.
      await updatePull(tx, pull.id, { unseen: true });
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
