import { and, desc, eq, sql } from "drizzle-orm";
import { pullUrl } from "../../domain/links.ts";
import { type Standing, verdictCheck } from "../../domain/review/standing.ts";
import { NO_USAGE } from "../../domain/spend/budget.ts";
import { summaryComment } from "../../domain/summary/summary-comment.ts";
import { saveCheck } from "../db/checks.ts";
import type { Db } from "../db/database.ts";
import { listFindings } from "../db/findings.ts";
import { findResult } from "../db/run-data.ts";
import { getRunContext } from "../db/runs.ts";
import { reviews, summaries } from "../db/schema/postings.ts";
import { findings } from "../db/schema/pulls.ts";

export async function findLastPostedRunId(db: Db, pullId: string): Promise<string | undefined> {
  const [last] = await db
    .select({ runId: reviews.runId })
    .from(reviews)
    .where(eq(reviews.pullId, pullId))
    .orderBy(desc(reviews.position))
    .limit(1);
  return last?.runId;
}

/** Writes the summary comment, and the check too if asked, from a posted run and the findings as they now are. */
export async function saveStanding(
  tx: Db,
  runId: string,
  options: { publicUrl: string | null; withCheck: boolean },
): Promise<void> {
  const { repository, pull, run } = await getRunContext(tx, runId);
  const result = await findResult(tx, runId);
  if (!result) return;
  const dismissed = await tx
    .select()
    .from(findings)
    .where(and(eq(findings.pullId, pull.id), eq(findings.state, "dismissed")))
    .orderBy(findings.number);
  const standing: Standing = {
    sha: run.headSha,
    summary: run.summary ?? "",
    gap: run.failure,
    findings: await listFindings(tx, pull.id),
    dismissals: dismissed.map((row) => ({
      id: `F${row.number}`,
      by: row.dismissedBy ?? "",
      reason: row.dismissalReason,
    })),
    result,
    usage: run.usage ?? NO_USAGE,
    payer: run.config.payer,
    url: pullUrl(options.publicUrl, repository, pull.number),
  };
  const body = summaryComment(standing);
  await tx
    .insert(summaries)
    .values({ pullId: pull.id, body })
    .onConflictDoUpdate({ target: summaries.pullId, set: { body, updatedAt: sql`now()` } });
  if (!options.withCheck) return;
  const check = verdictCheck(standing);
  await saveCheck(tx, pull.id, run.headSha, check, standing.gap ? null : run.id);
}
