import { and, eq, inArray, not, sql } from "drizzle-orm";
import { union } from "drizzle-orm/pg-core";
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
  return combine(repository, await listPullChecks(db, repository.id, [sha]));
}

/** `commitCheck` for several commits, in one query. */
export async function commitChecks(db: Db, repository: Repository, shas: string[]): Promise<(Check | null)[]> {
  const stored = await listPullChecks(db, repository.id, shas);
  return shas.map((sha) =>
    combine(
      repository,
      stored.filter((row) => row.sha === sha),
    ),
  );
}

/** A row for each pull request that has a check on one of the commits, or that needs one there. */
function listPullChecks(db: Db, repositoryId: string, shas: string[]) {
  const [isHere, isOpen] = [eq(pulls.repositoryId, repositoryId), eq(pulls.state, "open")];
  const heads = union(
    db
      .select({ pullId: checks.pullId, sha: checks.sha })
      .from(checks)
      .innerJoin(pulls, eq(pulls.id, checks.pullId))
      .where(and(isHere, inArray(checks.sha, shas))),
    db
      .select({ pullId: pulls.id, sha: pulls.headSha })
      .from(pulls)
      .where(and(isHere, isOpen, not(pulls.draft), inArray(pulls.headSha, shas))),
  ).as("heads");
  return db
    .select({
      sha: heads.sha,
      check: checks.check,
      override: checks.override,
      number: pulls.number,
      isLive: sql<boolean>`${and(isOpen, eq(pulls.headSha, heads.sha))}`,
      review: { id: reviews.id, forgeId: reviews.forgeId, refusal: reviews.refusal },
    })
    .from(heads)
    .innerJoin(pulls, eq(pulls.id, heads.pullId))
    .leftJoin(checks, and(eq(checks.pullId, pulls.id), eq(checks.sha, heads.sha)))
    .leftJoin(reviews, eq(reviews.runId, checks.verdictRunId))
    .orderBy(pulls.number);
}

function combine(repository: Repository, stored: Awaited<ReturnType<typeof listPullChecks>>): Check | null {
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
