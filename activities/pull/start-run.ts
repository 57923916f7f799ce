import { eq } from "drizzle-orm";
import { denialOfRequester } from "../../app/access/requester.ts";
import { withdrawRun } from "../../app/quota/client.ts";
import { admit } from "../../app/runs/admit.ts";
import { createPlannedRun } from "../../app/runs/create.ts";
import { runRefOf } from "../../app/runs/run-ref.ts";
import type { Services } from "../../app/services.ts";
import { pendingCheck } from "../../domain/check.ts";
import { plainText } from "../../domain/markdown/text.ts";
import type { IntentAnswer, RunDenial, RunIntent } from "../../domain/pull/intent.ts";
import { isAutofixDue, isBackgroundReview, isReview, isReviewDue } from "../../domain/pull/policy.ts";
import { isActive, type RunRef } from "../../domain/review/run.ts";
import { findCheck, saveCheck, saveRefusal } from "../../infra/db/checks.ts";
import type { Db } from "../../infra/db/database.ts";
import { addReply } from "../../infra/db/postings.ts";
import { getPullTarget, type PullTarget, withPullLocked } from "../../infra/db/pulls.ts";
import { getRunContext, listPullRuns, listTaskRuns, type RunContext } from "../../infra/db/runs.ts";
import { type IntentRow, intents } from "../../infra/db/schema/intents.ts";
import type { Pull } from "../../infra/db/schema/pulls.ts";
import { type Run, transcript } from "../../infra/db/schema/tasks.ts";
import { countRefusal } from "../../infra/db/statistics.ts";
import { noAnswer } from "../answer/tell-thread.ts";

export interface Launch {
  workflowType: "review" | "autofix" | "answer";
  workflowId: string;
  run: RunRef;
}

export function createStartRun(services: Services) {
  const { db } = services;

  /**
   * Admits and records a run, or records why not. `runId` is an ask's id, or with `automatic` a new one.
   * Returns what the workflow must launch.
   */
  return async function startRun(
    pullId: string,
    runId: string,
    automatic: "review" | "fix" | null,
  ): Promise<Launch | null> {
    const target = await getPullTarget(db, pullId);
    const runs = await listPullRuns(db, pullId);
    const earlierAttempt = runs.find((run) => run.id === runId);
    if (earlierAttempt) return launchOf(services, earlierAttempt, target.repository.id);

    const ask = await findUnanswered(db, runId);
    const intent = automatic ? intentIfStillDue(automatic, target, runs) : ask?.intent;
    const underWay = intent?.kind === "review" && runs.find((run) => isReview(run) && isActive(run.state));
    if (underWay) {
      await answer(db, runId, started(await getRunContext(db, underWay.id)));
      return null;
    }

    const background = automatic === "review" && isBackgroundReview(target.pull, runs);
    const lapsed = ask && (await denialOfRequester(services, target.repository, ask));
    const admitted = lapsed
      ? { denied: lapsed }
      : intent && (await admit(services, target, { runId, intent, automatic: automatic !== null, background }));
    const created = await withPullLocked(db, pullId, async (tx, pull) => {
      // A frozen worker may wake to find that another attempt has made the run, whose admission must then stand.
      const made = (await listPullRuns(tx, pullId)).find((run) => run.id === runId);
      if (made) return made;
      if (!intent || !admitted) return null;
      if ("denied" in admitted) return deny(tx, pull, runId, intent, admitted.denied);
      // The workflow has been told of whatever came between, and will look again.
      const isStale = automatic ? pull.revision !== target.pull.revision : !(await findUnanswered(tx, runId));
      if (isStale || pull.state === "closed") return null;
      const context = await createPlannedRun(
        tx,
        { ...target, pull },
        { id: runId, intent, by: ask?.by ?? null, ...admitted },
      );
      await answer(tx, runId, started(context));
      return context.run;
    });
    if (created) return launchOf(services, created, target.repository.id);
    // An earlier attempt may have been admitted before the ask was withdrawn or the payer was lost.
    const isPastLimit = admitted && "denied" in admitted && admitted.denied.code === "limit_reached";
    if (!isPastLimit) await withdrawRun(services, target.repository, runId);
    return null;
  };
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

async function deny(tx: Db, pull: Pull, askId: string, intent: RunIntent, denied: RunDenial): Promise<null> {
  if (intent.kind === "answer" && (await findUnanswered(tx, askId)))
    await addReply(tx, intent.commentId, { body: noAnswer(denied.message) });
  await answer(tx, askId, { denied });
  if (denied.isQueued) return intent.kind === "review" ? showQueued(tx, pull, denied) : null;
  await countRefusal(tx, denied.limit ?? denied.code);
  const holdsBack = denied.code === "limit_reached" || denied.code === "payer_unavailable";
  if (intent.kind === "review" && holdsBack) await saveRefusal(tx, pull.id, pull.headSha, denied);
  // Nobody waits for the attempt that follows a refused patch, so its task must tell.
  const last = intent.kind === "fix" && intent.taskId && (await listTaskRuns(tx, intent.taskId)).at(-1);
  if (last)
    await tx
      .insert(transcript)
      .values({ runId: last.id, stream: "system", text: `No further attempt was started: ${denied.message}\n` });
  return null;
}

async function showQueued(tx: Db, { id, headSha }: Pull, { title, message }: RunDenial): Promise<null> {
  if (!(await findCheck(tx, id, headSha))?.verdictRunId)
    await saveCheck(tx, id, headSha, { ...pendingCheck("queued"), output: { title, summary: plainText(message) } });
  return null;
}

async function findUnanswered(db: Db, id: string): Promise<IntentRow | undefined> {
  return (await db.select().from(intents).where(eq(intents.id, id))).find((ask) => ask.answer === null);
}

async function answer(db: Db, askId: string, given: IntentAnswer): Promise<void> {
  await db.update(intents).set({ answer: given }).where(eq(intents.id, askId));
}

function started({ task, run }: RunContext): IntentAnswer {
  return { started: { taskNumber: task.number, runNumber: run.number } };
}

function launchOf(services: Services, run: Run, repositoryId: string): Launch {
  const workflowType = isReview(run) ? "review" : run.question ? "answer" : "autofix";
  return { workflowType, workflowId: run.workflowId, run: runRefOf(services, run, repositoryId) };
}
