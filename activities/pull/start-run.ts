import { activityInfo } from "@temporalio/activity";
import { cancelReviews } from "../../app/pulls/cancel-runs.ts";
import { saveRefusal } from "../../app/pulls/commit-check.ts";
import { withdrawRun } from "../../app/quota/client.ts";
import { admit } from "../../app/runs/admit.ts";
import { createPlannedRun, runRefOf } from "../../app/runs/create.ts";
import { denialOfRequester } from "../../app/runs/requester.ts";
import type { Services } from "../../app/services.ts";
import { pendingCheck } from "../../domain/check.ts";
import { noAnswer } from "../../domain/commands/replies.ts";
import { plainText } from "../../domain/markdown/text.ts";
import type { IntentAnswer, RunDenial, RunIntent } from "../../domain/pull/intent.ts";
import { isAutofixDue, isBackgroundReview, isReview, isReviewDue } from "../../domain/pull/policy.ts";
import { isActive, type RunRef } from "../../domain/run.ts";
import { paragraphs } from "../../domain/wording.ts";
import { findCheck, saveCheck } from "../../infra/db/checks.ts";
import type { Db } from "../../infra/db/database.ts";
import { saveRetryDenial } from "../../infra/db/fixes.ts";
import { answerIntent, findPendingIntent } from "../../infra/db/intents.ts";
import { addReply } from "../../infra/db/postings.ts";
import { getPullTarget, type PullTarget, withPullLocked } from "../../infra/db/pulls.ts";
import { getRunContext, listPullRuns, type RunContext } from "../../infra/db/runs.ts";
import type { Pull } from "../../infra/db/schema/pulls.ts";
import type { Run } from "../../infra/db/schema/tasks.ts";
import { countRefusal } from "../../infra/db/statistics.ts";

/** A child workflow to start. Histories record it, so its keys are fixed. */
export interface Launch {
  workflowType: "review" | "autofix" | "answer";
  workflowId: string;
  run: RunRef;
}

const INSTRUCTED = { title: "Superseded by a request", message: "A review with new instructions took its place." };

/**
 * Admits and records a run, or records why not. `runId` is a pending intent's id, or with `automatic` a new one.
 * Returns what the workflow must launch.
 */
export async function startRun(
  services: Services,
  pullId: string,
  runId: string,
  automatic: "review" | "fix" | null,
  attempt = activityInfo().attempt,
): Promise<Launch | null> {
  const { db } = services;
  const target = await getPullTarget(db, pullId);
  const runs = await listPullRuns(db, pullId);
  const earlierAttempt = runs.find((run) => run.id === runId);
  if (earlierAttempt) return launchOf(services, earlierAttempt, target.repository.id);

  const pending = await findPendingIntent(db, runId);
  let intent = automatic ? intentIfStillDue(automatic, target, runs) : pending?.intent;
  const underWay = runs.find((run) => isReview(run) && isActive(run.state));
  if (underWay && intent?.kind === "review") {
    const given = underWay.config.instructions;
    if (!intent.instructions || `\n\n${given}\n\n`.includes(`\n\n${intent.instructions}\n\n`)) {
      await answerIntent(db, runId, started(await getRunContext(db, underWay.id)));
      return null;
    }
    // The new review takes its place, and so owes what was asked of it.
    intent = { ...intent, instructions: paragraphs(given, intent.instructions) };
  }

  const background = automatic === "review" && isBackgroundReview(target.pull, runs);
  const lapsed = pending && (await denialOfRequester(services, target.repository, pending));
  const admitted = lapsed
    ? { denied: lapsed }
    : intent && (await admit(services, target, { runId, intent, automatic: automatic !== null, background, attempt }));
  const created = await withPullLocked(db, pullId, async (tx, pull) => {
    // A frozen worker may wake to find that another attempt has made the run, whose admission must then stand.
    const made = (await listPullRuns(tx, pullId)).find((run) => run.id === runId);
    if (made) return made;
    if (!intent || !admitted) return null;
    if ("denied" in admitted) return deny(tx, pull, runId, intent, admitted.denied, underWay !== undefined);
    // The workflow has been told of whatever came between, and will look again.
    const isStale = automatic ? pull.revision !== target.pull.revision : !(await findPendingIntent(tx, runId));
    if (isStale || pull.state === "closed") return null;
    if (intent.kind === "review" && intent.instructions) await cancelReviews(tx, pullId, INSTRUCTED);
    const context = await createPlannedRun(
      tx,
      { ...target, pull },
      { id: runId, intent, by: pending?.by ?? null, ...admitted },
    );
    await answerIntent(tx, runId, started(context));
    return context.run;
  });
  if (created) return launchOf(services, created, target.repository.id);
  // An earlier attempt may have been admitted before the intent was withdrawn or the payer was lost.
  const isPastLimit = admitted && "denied" in admitted && admitted.denied.code === "limit_reached";
  if (!isPastLimit) await withdrawRun(services, target.repository, runId, attempt);
  return null;
}

/** A push may have come since the workflow looked, and a fix must not start on a head that nobody has reviewed. */
function intentIfStillDue(
  kind: "review" | "fix",
  { repository, pull }: PullTarget,
  runs: Run[],
): RunIntent | undefined {
  const isDue = kind === "review" ? isReviewDue : isAutofixDue;
  return repository.settings && isDue(repository.settings, pull, runs) ? { kind } : undefined;
}

async function deny(
  tx: Db,
  pull: Pull,
  intentId: string,
  intent: RunIntent,
  denied: RunDenial,
  isReviewing: boolean,
): Promise<null> {
  if (intent.kind === "answer" && intent.commentId && (await findPendingIntent(tx, intentId)))
    await addReply(tx, intent.commentId, { body: noAnswer(denied.message) });
  await answerIntent(tx, intentId, { denied });
  // The check belongs to a review that is under way.
  const showsInCheck = intent.kind === "review" && !isReviewing;
  if (denied.isQueued) return showsInCheck ? showQueued(tx, pull, denied) : null;
  await countRefusal(tx, denied.limit ?? denied.code);
  const holdsBack = denied.code === "limit_reached" || denied.code === "payer_unavailable";
  if (showsInCheck && holdsBack) await saveRefusal(tx, pull.id, pull.headSha, denied);
  // No caller waits for the attempt that follows a refused patch, so the denial is kept with the refusal.
  if (intent.kind === "fix" && intent.taskId && intent.instructions)
    await saveRetryDenial(tx, intent.taskId, intent.instructions, denied.message);
  return null;
}

async function showQueued(tx: Db, { id, headSha }: Pull, { title, message }: RunDenial): Promise<null> {
  if (!(await findCheck(tx, id, headSha))?.verdictRunId)
    await saveCheck(tx, id, headSha, { ...pendingCheck("queued"), output: { title, summary: plainText(message) } });
  return null;
}

function started({ task, run }: RunContext): IntentAnswer {
  return { started: { taskNumber: task.number, runNumber: run.number } };
}

function launchOf(services: Services, run: Run, repositoryId: string): Launch {
  const workflowType = isReview(run) ? "review" : run.question ? "answer" : "autofix";
  return { workflowType, workflowId: run.workflowId, run: runRefOf(services, run, repositoryId) };
}
