import { assembleReview } from "../../../domain/review/assemble.ts";
import { withDollarAdvice } from "../../../domain/review/dollar-advice.ts";
import type { ReviewResult } from "../../../domain/review/result.ts";
import { type Ending, type Failure, isActive } from "../../../domain/run.ts";
import type { Db } from "../../../infra/db/database.ts";
import { getSnapshot, knownSecrets, listOutcomes } from "../../../infra/db/run-data.ts";
import { getRunContext, type RunContext } from "../../../infra/db/runs.ts";
import { isOutOfSpace } from "../../../infra/system/disk.ts";
import type { Log } from "../../../infra/system/log.ts";
import { endRun } from "../../pulls/cancel-runs.ts";
import { recordReview } from "./record-review.ts";

/** Given by the review's own workflow, the only caller that can bring findings to post. */
export interface ReviewOptions {
  leftToday?: ReviewResult["leftToday"];
  publicUrl?: string | null;
  log?: Log;
}

export async function saveReviewResult(tx: Db, runId: string, ending: Ending, options: ReviewOptions): Promise<void> {
  const context = await getRunContext(tx, runId);
  if (!isActive(context.run.state)) return;
  try {
    // Under a savepoint: a result that cannot be stored must still end in a check. A lost connection or a full disk fails both.
    await tx.transaction((savepoint) => endReview(savepoint, context, ending, options));
  } catch (err) {
    if (isOutOfSpace(err)) throw err;
    await endReview(tx, context, { kind: "faulted", message: "The result could not be stored. Try again." }, options);
    options.log?.error({ err, runId }, "A review's result could not be stored");
  }
}

async function endReview(
  tx: Db,
  context: RunContext,
  ending: Ending,
  { publicUrl = null, leftToday = null }: ReviewOptions,
): Promise<unknown> {
  const { run } = context;
  const end = (state: "failed" | "cancelled", failure: Failure) => endRun(tx, context, { state, failure });
  if (ending.kind === "cancelled")
    return end("cancelled", { title: "Cancelled", message: "The review was cancelled." });
  if (ending.kind === "faulted") return end("failed", { title: "The review could not run", message: ending.message });

  const [snapshot, outcomes] = [await getSnapshot(tx, run.id), await listOutcomes(tx, run.id)];
  const assembled = assembleReview(snapshot, outcomes, run.config, await knownSecrets(tx, context.task));
  const [failure] = assembled.failures;
  if (!assembled.isAnswered && failure) return end("failed", withDollarAdvice(failure, [], run.config));
  return recordReview(tx, context, { publicUrl, leftToday, snapshot, outcomes, assembled });
}
