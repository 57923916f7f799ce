import { isDeepStrictEqual } from "node:util";
import { and, eq, ne, notInArray } from "drizzle-orm";
import { pendingCheck } from "../../domain/check.ts";
import { changedValues } from "../../domain/pull/changes.ts";
import { isSkipped } from "../../domain/pull/skip.ts";
import { failureCheck } from "../../domain/review/verdict.ts";
import { shortSha } from "../../domain/wording.ts";
import { dropOverride, findCheck, resetChecks, saveCheck } from "../../infra/db/checks.ts";
import type { Db } from "../../infra/db/database.ts";
import { databaseTime } from "../../infra/db/database.ts";
import { recordPullEvent } from "../../infra/db/events.ts";
import { updatePull } from "../../infra/db/pulls.ts";
import { findResult } from "../../infra/db/run-data.ts";
import { getRunContext } from "../../infra/db/runs.ts";
import { checks } from "../../infra/db/schema/postings.ts";
import type { Pull } from "../../infra/db/schema/pulls.ts";
import { runs } from "../../infra/db/schema/tasks.ts";
import { cancelRuns } from "./cancel-runs.ts";
import { recordOverrideEnd } from "./override.ts";
import { refreshVerdict } from "./summary-and-check.ts";

export type PullChange = Partial<
  Pick<
    Pull,
    | "title"
    | "body"
    | "state"
    | "merged"
    | "draft"
    | "labels"
    | "headSha"
    | "baseRef"
    | "baseSha"
    | "mergeBase"
    | "observedAt"
  >
> & {
  hasNewRules?: boolean;
  /** Who made the change, where that is known. */
  by?: string;
};

const NEW_BASE = { title: "Superseded by a new base", message: "The base changed, so this result no longer applies." };
const NEW_RULES = {
  title: "Superseded by new rules",
  message: "The base branch's rules for this change are different now, so this result no longer applies.",
};
const REWORDED = { title: "Superseded by an edit", message: "The title or the description changed." };
const CLOSED = { title: "Cancelled: the pull request was closed", message: "The pull request was closed." };
const CANCELLED_BY_MERGE = { title: "Cancelled: the pull request was merged", message: "The pull request was merged." };
const MERGED = {
  title: "Merged before this commit was reviewed",
  message:
    "The pull request was merged first. A finding that is still open is about an earlier commit, so this one may have fixed it.",
};

/**
 * Records what happened to a pull request, and ends whatever that made stale. Call it in `changePull`.
 * Returns whether the workflow has anything to act on.
 */
export async function applyChange(tx: Db, before: Pull, { hasNewRules, by, ...change }: PullChange): Promise<boolean> {
  const facts = change.state === "open" ? { ...change, merged: false } : change;
  const given = Object.fromEntries(Object.entries(facts).filter(([, value]) => value !== undefined));
  const after: Pull = { ...before, ...given };
  const isPushed = after.headSha !== before.headSha;
  const isOpen = after.state === "open";
  const isRebased = !isPushed && isOpen && before.mergeBase !== null && after.mergeBase !== before.mergeBase;
  const isMoved = after.baseRef !== before.baseRef || isRebased;
  // Another reading of the remote may have recorded the same base first.
  const hasNewBase = isMoved || (Boolean(hasNewRules) && after.baseSha !== before.baseSha);
  const outdated = isMoved ? NEW_BASE : hasNewBase ? NEW_RULES : REWORDED;
  const isReworded = before.hasJudgedText && (after.title !== before.title || after.body !== before.body);
  const isRevised = isPushed || isReworded || hasNewBase || (isOpen && before.state === "closed");
  const cause = isMoved ? "the base changed" : hasNewBase ? "the base's rules changed" : "the text was edited";
  const revision = before.revision + Number(isRevised);

  const changed = changedValues(before, after);
  if (changed) await recordPullEvent(tx, before, { actor: by ?? null, action: "pull.changed", ...changed });
  const resetsCheck = hasNewBase || (isReworded && isOpen && !isPushed);
  const override = (isPushed || resetsCheck) && (await findCheck(tx, before.id, before.headSha))?.override;
  if (override) await recordOverrideEnd(tx, before, override, isPushed ? "the head changed" : cause);
  // The branch may return to a commit whose override ended when it left.
  if (isPushed) await dropOverride(tx, before.id, after.headSha);

  if (!isOpen) await cancelRuns(tx, before.id, undefined, after.merged ? CANCELLED_BY_MERGE : CLOSED);
  else if (isRevised) {
    const pushed = { title: `Superseded by ${shortSha(after.headSha)}`, message: "A newer commit was pushed." };
    // A fix that a person asked for is left to find out for itself whether it can still be delivered.
    await cancelRuns(tx, before.id, notInArray(runs.reason, ["requested-fix", "answer"]), isPushed ? pushed : outdated);
  }
  const ofPull = eq(checks.pullId, before.id);
  if (resetsCheck || (isPushed && (await hasOutdatedVerdict(tx, after))))
    await resetChecks(tx, and(ofPull, eq(checks.sha, after.headSha)), pendingCheck("queued"));
  else if (isPushed) await refreshVerdict(tx, after, after.headSha, null);
  if (hasNewBase)
    await resetChecks(tx, and(ofPull, ne(checks.sha, after.headSha)), failureCheck("cancelled", outdated));
  if (after.merged && !before.merged) await concludeUnreviewed(tx, after);
  await updatePull(tx, before.id, {
    ...given,
    revision,
    ...((isPushed || hasNewBase) && { headSeenAt: await databaseTime(tx) }),
    ...(hasNewBase && { baseRevision: revision, completeRunId: null }),
  });
  const isDifferent = isRevised || after.state !== before.state || after.draft !== before.draft;
  return before.needsReconcile || isDifferent || mayLiftSkip(tx, before, after);
}

/** No review will come for a merged head, so its check must neither wait for one nor stand on an earlier commit's. */
async function concludeUnreviewed(tx: Db, { id, headSha, reviewedSha }: Pull): Promise<void> {
  const stored = await findCheck(tx, id, headSha);
  if (stored ? stored.check.status !== "completed" : reviewedSha !== null)
    await saveCheck(tx, id, headSha, failureCheck("cancelled", MERGED));
}

async function mayLiftSkip(tx: Db, before: Pull, after: Pull): Promise<boolean> {
  // Whatever the check shows: the workflow may be about to save a skip that rests on the old ones.
  const factsOf = ({ title, body, labels }: Pull) => [title, body, labels];
  if (!isDeepStrictEqual(factsOf(before), factsOf(after))) return true;
  if (before.baseSha === after.baseSha) return false;
  const stored = await findCheck(tx, after.id, after.headSha);
  return stored !== undefined && isSkipped(stored.check);
}

/** A branch can be pushed back to a commit whose review was against another base, or judged a title since edited. */
async function hasOutdatedVerdict(tx: Db, { id, headSha, baseSha }: Pull): Promise<boolean> {
  const runId = (await findCheck(tx, id, headSha))?.verdictRunId;
  if (!runId) return false;
  const [{ run }, result] = [await getRunContext(tx, runId), await findResult(tx, runId)];
  return run.baseSha !== baseSha || result?.preMerge.length !== 0;
}
