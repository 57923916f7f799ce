import { desc, eq, sql } from "drizzle-orm";
import { pendingCheck } from "../../domain/check.ts";
import { pullUrl } from "../../domain/links.ts";
import { type ReviewStatus, verdictCheck } from "../../domain/review/summary-and-check.ts";
import { summaryComment } from "../../domain/review/summary-comment.ts";
import { NO_USAGE } from "../../domain/spend/budget.ts";
import { findCheck, saveCheck } from "../../infra/db/checks.ts";
import type { Db } from "../../infra/db/database.ts";
import { listFindings } from "../../infra/db/findings.ts";
import { findResult } from "../../infra/db/run-data.ts";
import { getRunContext, type RunContext } from "../../infra/db/runs.ts";
import { reviews, summaries } from "../../infra/db/schema/postings.ts";
import type { Pull } from "../../infra/db/schema/pulls.ts";

async function findLastPostedRunId(db: Db, pullId: string): Promise<string | undefined> {
  const [last] = await db
    .select({ runId: reviews.runId })
    .from(reviews)
    .where(eq(reviews.pullId, pullId))
    .orderBy(desc(reviews.position))
    .limit(1);
  return last?.runId;
}

/** Writes the summary comment and the check of a run that has just been posted. */
export async function saveSummaryAndCheck(tx: Db, runId: string, publicUrl: string | null): Promise<void> {
  const context = await getRunContext(tx, runId);
  const status = await findReviewStatus(tx, context, publicUrl);
  if (!status) return;
  await saveSummary(tx, context.pull.id, status);
  await saveCheck(tx, context.pull.id, status.sha, verdictCheck(status), status.gap ? null : runId);
}

/** Rewrites the summary comment and the verdicts from the findings' present states. */
export async function refreshSummaryAndChecks(tx: Db, pull: Pull, publicUrl: string | null): Promise<void> {
  const runId = await findLastPostedRunId(tx, pull.id);
  const status = runId && (await findReviewStatus(tx, await getRunContext(tx, runId), publicUrl));
  if (status) await saveSummary(tx, pull.id, status);
  for (const sha of new Set([pull.headSha, pull.reviewedSha ?? pull.headSha]))
    await refreshVerdict(tx, pull, sha, publicUrl);
}

/** Works out again the verdict that a commit's check holds, if it holds one. */
export async function refreshVerdict(tx: Db, pull: Pull, sha: string, publicUrl: string | null): Promise<void> {
  const runId = (await findCheck(tx, pull.id, sha))?.verdictRunId;
  const status = runId && (await findReviewStatus(tx, await getRunContext(tx, runId), publicUrl));
  if (!status) return;
  // What a later commit fixed may still be in this one, and only a review can tell.
  const isOvertaken =
    runId !== (await findLastPostedRunId(tx, pull.id)) && status.findings.some(({ state }) => state === "fixed");
  if (isOvertaken) await saveCheck(tx, pull.id, sha, pendingCheck("queued"));
  else await saveCheck(tx, pull.id, sha, verdictCheck(status), runId);
}

async function findReviewStatus(
  tx: Db,
  { repository, pull, run }: RunContext,
  publicUrl: string | null,
): Promise<ReviewStatus | null> {
  const result = await findResult(tx, run.id);
  if (!result) return null;
  return {
    sha: run.headSha,
    summary: run.summary ?? "",
    gap: run.failure,
    findings: await listFindings(tx, pull.id),
    result,
    usage: run.usage ?? NO_USAGE,
    payer: run.config.payer,
    url: pullUrl(publicUrl, repository, pull.number),
  };
}

async function saveSummary(tx: Db, pullId: string, status: ReviewStatus): Promise<void> {
  const body = summaryComment(status);
  await tx
    .insert(summaries)
    .values({ pullId, body })
    .onConflictDoUpdate({ target: summaries.pullId, set: { body, updatedAt: sql`now()` } });
}
