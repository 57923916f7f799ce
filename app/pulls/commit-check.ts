import { and, eq, inArray, sql } from "drizzle-orm";
import { union } from "drizzle-orm/pg-core";
import { type Check, pendingCheck } from "../../domain/check.ts";
import { combineChecks, ownCheck } from "../../domain/pull/shared-head.ts";
import { failureCheck } from "../../domain/review/verdict.ts";
import type { Failure } from "../../domain/run.ts";
import { findCheck, saveCheck } from "../../infra/db/checks.ts";
import type { Db } from "../../infra/db/database.ts";
import { checks, reviews } from "../../infra/db/schema/postings.ts";
import { type Pull, pulls } from "../../infra/db/schema/pulls.ts";
import type { Repository } from "../../infra/db/schema/repositories.ts";

/** The one check that a commit shows, combined from those of the pull requests that have or had it as their head. */
export async function commitCheck(db: Db, repository: Repository, sha: string): Promise<Check | null> {
  const rows = withPostings(repository, await listPullChecks(db, repository.id, [sha]));
  return combineChecks(rows, modeOf(repository))?.check ?? null;
}

/** Each pull request's own check and override on its head, and what that commit shows, in one query. */
export async function headChecks(db: Db, repository: Repository, list: Pull[]) {
  const heads = list.map(({ headSha }) => headSha);
  const stored = withPostings(repository, await listPullChecks(db, repository.id, heads));
  return list.map(({ number, headSha }) => {
    const rows = stored.filter(({ sha }) => sha === headSha);
    const row = rows.find((each) => each.number === number);
    const mode = modeOf(repository);
    return { own: ownCheck(row, mode), override: row?.override ?? null, shown: combineChecks(rows, mode) };
  });
}

/** A row for each pull request that has a check on one of the commits, or is open with one as its head. */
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
      .where(and(isHere, isOpen, inArray(pulls.headSha, shas))),
  ).as("heads");
  return db
    .select({
      sha: heads.sha,
      check: checks.check,
      override: checks.override,
      number: pulls.number,
      isDraft: pulls.draft,
      isLive: sql<boolean>`${and(isOpen, eq(pulls.headSha, heads.sha))}`,
      review: { id: reviews.id, forgeId: reviews.forgeId, refusal: reviews.refusal },
    })
    .from(heads)
    .innerJoin(pulls, eq(pulls.id, heads.pullId))
    .leftJoin(checks, and(eq(checks.pullId, pulls.id), eq(checks.sha, heads.sha)))
    .leftJoin(reviews, eq(reviews.runId, checks.verdictRunId))
    .orderBy(pulls.number);
}

function withPostings({ forge }: Repository, stored: Awaited<ReturnType<typeof listPullChecks>>) {
  return stored.map(({ review, ...row }) =>
    forge !== "git" && review?.forgeId === null ? { ...row, check: whileUnposted(review.refusal) } : row,
  );
}

const modeOf = ({ settings }: Repository) => settings?.mode ?? "gate";

/** Shows in the check why no review was started. It never replaces a verdict. */
export async function saveRefusal(db: Db, pullId: string, sha: string, failure: Failure): Promise<void> {
  if (!(await findCheck(db, pullId, sha))?.verdictRunId)
    await saveCheck(db, pullId, sha, failureCheck("action_required", failure));
}

/** A verdict counts only once people can read its review on the forge. */
function whileUnposted(refusal: string | null): Check {
  if (refusal === null) return pendingCheck("in_progress");
  return failureCheck("failure", { title: "The review could not be posted", message: refusal });
}
