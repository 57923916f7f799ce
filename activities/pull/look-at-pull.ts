import { and, eq, gte, isNull, or, sql } from "drizzle-orm";
import { authorWrites } from "../../app/access/requester.ts";
import type { Services } from "../../app/services.ts";
import {
  AWAITING_REQUEST,
  isAutofixDue,
  isOurFix,
  isReview,
  isReviewDue,
  isTrusted,
  outsideAuthor,
  PAUSED,
} from "../../domain/pull/policy.ts";
import { isActive } from "../../domain/review/run.ts";
import { findCheck, saveRefusal } from "../../infra/db/checks.ts";
import { listCommandsIn } from "../../infra/db/commands.ts";
import type { Db } from "../../infra/db/database.ts";
import { getPullTarget, type PullTarget, updatePull, withPullLocked } from "../../infra/db/pulls.ts";
import { listPullRuns } from "../../infra/db/runs.ts";
import { intents } from "../../infra/db/schema/intents.ts";
import { findings } from "../../infra/db/schema/pulls.ts";
import type { Run } from "../../infra/db/schema/tasks.ts";

export interface Look {
  isOpen: boolean;
  hasActiveReview: boolean;
  /** Runs that were cancelled and whose workflows have not yet wound down. */
  toStop: { runId: string; workflowId: string }[];
  askIds: string[];
  /** Set on GitHub, GitLab and Gitea, which must be told of what is stored. */
  isHosted: boolean;
  hasCommands: boolean;
  due: "review" | "fix" | null;
}

export function createLookAtPull(services: Services) {
  const { db } = services;

  /** Reads the pull request as it is now, so that it does not matter which events led there, or in what order. */
  return async function lookAtPull(pullId: string): Promise<Look> {
    await updatePull(db, pullId, { needsReconcile: false });
    const target = await getPullTarget(db, pullId);
    const runs = await listPullRuns(db, pullId);
    const unanswered = await db
      .select({ id: intents.id })
      .from(intents)
      .where(and(eq(intents.pullId, pullId), isNull(intents.answer)))
      .orderBy(intents.createdAt);
    const isOpen = target.pull.state === "open";
    const hasActiveReview = runs.some((run) => isReview(run) && isActive(run.state));
    const isHosted = target.repository.forge !== "git";
    const hasCommands = isHosted && (await listCommandsIn(db, target.pull, "new")).length > 0;
    return {
      isOpen,
      isHosted,
      hasCommands,
      hasActiveReview,
      toStop: runs
        .filter((run) => run.state === "cancelled" && !run.usage)
        .map(({ id, workflowId }) => ({ runId: id, workflowId })),
      askIds: unanswered.map(({ id }) => id),
      due: isOpen && !hasActiveReview && !hasCommands ? await dueFor(services, target, runs) : null,
    };
  };
}

async function dueFor(services: Services, { repository, pull }: PullTarget, runs: Run[]): Promise<Look["due"]> {
  const { db } = services;
  const settings = repository.enabled && !repository.removedAt ? repository.settings : null;
  const byWriter = () => authorWrites(services, repository, pull);
  if (settings && isReviewDue(settings, pull, runs)) {
    if (!pull.paused && (isTrusted(settings, pull) || isOurFix(pull, runs) || (await byWriter()))) return "review";
    const refusal = pull.paused ? PAUSED : outsideAuthor(pull.author);
    await withPullLocked(db, pull.id, (tx) => saveRefusal(tx, pull.id, pull.headSha, refusal));
    return null;
  }
  await withPullLocked(db, pull.id, async (tx, { revision }) => {
    const isReset = (await findCheck(tx, pull.id, pull.headSha))?.check.status === "queued";
    if (isReset && revision === pull.revision) await saveRefusal(tx, pull.id, pull.headSha, AWAITING_REQUEST);
  });
  const last = runs.findLast(isReview);
  if (pull.paused) return null;
  if (!settings || !last || !isAutofixDue(settings, pull, runs) || runs.some((run) => isActive(run.state))) return null;
  return (await leftWorkFor(db, pull.id, last)) && (await byWriter()) ? "fix" : null;
}

/** A remark that an earlier round left alone is no reason for another. */
async function leftWorkFor(db: Db, pullId: string, review: Run): Promise<boolean> {
  const matters = or(sql`${findings.content} ->> 'severity' = 'blocking'`, gte(findings.createdAt, review.createdAt));
  return (await db.$count(findings, and(eq(findings.pullId, pullId), eq(findings.state, "open"), matters))) > 0;
}
