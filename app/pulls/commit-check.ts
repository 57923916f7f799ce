import { and, eq, isNotNull, not, or, sql } from "drizzle-orm";
import { type Check, pendingCheck } from "../../domain/check.ts";
import { shownCheck } from "../../domain/pull/shown-check.ts";
import { failureCheck } from "../../domain/review/verdict.ts";
import type { Failure } from "../../domain/run.ts";
import { findCheck, saveCheck } from "../../infra/db/checks.ts";
import type { Db } from "../../infra/db/database.ts";
import { checks, reviews } from "../../infra/db/schema/postings.ts";
import { pulls } from "../../infra/db/schema/pulls.ts";
import type { Repository } from "../../infra/db/schema/repositories.ts";

/** The one check that a commit shows, combined from those of the pull requests that have or had it as their head. */
export async function commitCheck(db: Db, repository: Repository, sha: string): Promise<Check | null> {
  const isLive = and(eq(pulls.state, "open"), eq(pulls.headSha, sha));
  const stored = await db
    .select({
      check: checks.check,
      override: checks.override,
      number: pulls.number,
      isLive: sql<boolean>`${isLive}`,
      review: { id: reviews.id, forgeId: reviews.forgeId, refusal: reviews.refusal },
    })
    .from(pulls)
    .leftJoin(checks, and(eq(checks.pullId, pulls.id), eq(checks.sha, sha)))
    .leftJoin(reviews, eq(reviews.runId, checks.verdictRunId))
    .where(and(eq(pulls.repositoryId, repository.id), or(isNotNull(checks.sha), and(isLive, not(pulls.draft)))))
    .orderBy(pulls.number);
  if (!stored.some(({ check }) => check)) return null;
  const rows = stored.map(({ review, ...row }) =>
    repository.forge !== "git" && review?.forgeId === null ? { ...row, check: whileUnposted(review.refusal) } : row,
  );
  // A pull request that was closed, or has moved on, cannot merge this commit, so it does not hold back one that can.
  const live = rows.filter((row) => row.isLive);
  const combined = (live.length > 0 ? live : rows).map((row) => ({
    ...row,
    check: row.check ?? unreviewed(row.number),
  }));
  return shownCheck(combined, repository.settings?.mode ?? "gate");
}

/** Shows in the check why no review was started. It never replaces a verdict. */
export async function saveRefusal(db: Db, pullId: string, sha: string, failure: Failure): Promise<void> {
  if (!(await findCheck(db, pullId, sha))?.verdictRunId)
    await saveCheck(db, pullId, sha, failureCheck("action_required", failure));
}

/** Against another base the same commit is another change, so it cannot borrow a pass. */
function unreviewed(number: number): Check {
  const summary =
    "That pull request has this commit as its head too. Someone with write access can request its review.";
  return { ...pendingCheck("queued"), output: { title: `Waiting for a review of #${number}`, summary } };
}

/** A verdict counts only once people can read its review on the forge. */
function whileUnposted(refusal: string | null): Check {
  if (refusal === null) return pendingCheck("in_progress");
  return failureCheck("failure", { title: "The review could not be posted", message: refusal });
}
