import { and, eq, isNull } from "drizzle-orm";
import type { Ending, TaskKind } from "../../domain/run.ts";
import type { Usage } from "../../domain/spend/budget.ts";
import type { Db } from "../../infra/db/database.ts";
import { getRunScope } from "../../infra/db/runs.ts";
import { runs } from "../../infra/db/schema/tasks.ts";
import { endRun } from "../pulls/cancel-runs.ts";
import { type ChangeScope, changePull } from "../pulls/change-pull.ts";
import { saveAnswerResult } from "./results/answer.ts";
import { saveAuditResult } from "./results/audit.ts";
import { saveFixResult } from "./results/fix.ts";
import { type ReviewOptions, saveReviewResult } from "./results/review.ts";

/** Each makes a result of what the run's jails returned, and ends the run. A cancelled run has ended already. */
const SAVE_RESULT: Record<
  TaskKind,
  (tx: Db, runId: string, ending: Ending, options: ReviewOptions) => Promise<unknown>
> = {
  review: saveReviewResult,
  fix: saveFixResult,
  answer: saveAnswerResult,
  audit: saveAuditResult,
};

/** The ending of a run whose workflow is gone. */
export const ABANDONED = {
  kind: "faulted",
  message: "Its workflow was terminated. Ask for it again.",
  isAbandoned: true,
} as const;

/**
 * Every run concludes here, whether it finished, faulted, was cancelled or lost its workflow. Its usage and its result are
 * stored in one transaction. A stored usage marks a run as concluded, so a second call changes nothing.
 */
export async function concludeRun(
  scope: ChangeScope,
  runId: string,
  ending: Ending | typeof ABANDONED,
  usage: Usage,
  options: ReviewOptions = {},
): Promise<void> {
  const { task } = await getRunScope(scope.db, runId);
  async function conclude(tx: Db): Promise<void> {
    const [run] = await tx
      .update(runs)
      .set({ usage })
      .where(and(eq(runs.id, runId), isNull(runs.usage)))
      .returning();
    if (!run) return;
    // On a pull request, an abandoned run fails whatever its jails returned.
    if ("isAbandoned" in ending && task.kind !== "audit") {
      const failure = { title: "The run was ended from outside", message: ending.message };
      await endRun(tx, { run, task }, { state: "failed", failure });
    }
    await SAVE_RESULT[task.kind](tx, runId, ending, options);
  }
  await (task.pullId === null ? scope.db.transaction(conclude) : changePull(scope, task.pullId, conclude));
}
