import { isDeepStrictEqual } from "node:util";
import { changePull } from "../../app/pulls/change-pull.ts";
import type { Services } from "../../app/services.ts";
import { pendingCheck, waitingCheck } from "../../domain/check.ts";
import type { Wait } from "../../domain/outage.ts";
import { isReview } from "../../domain/pull/policy.ts";
import type { Failure, Part } from "../../domain/review/run.ts";
import { saveCheck } from "../../infra/db/checks.ts";
import type { Db } from "../../infra/db/database.ts";
import { getRunScope, updateActiveRun } from "../../infra/db/runs.ts";
import { outcomes, type Run, transcript } from "../../infra/db/schema/tasks.ts";

export function createWaitSteps(services: Services) {
  const { db, config } = services;

  /** Shows on the run, in its transcript and in a review's check what it waits for, or with null that it goes on. */
  async function show(runId: string, wait: Wait | null): Promise<void> {
    const { run, task } = await getRunScope(db, runId);
    if (isDeepStrictEqual(run.waitingFor, wait)) return;
    const { pullId } = task;
    if (!pullId || !isReview(run)) return void (await db.transaction((tx) => record(tx, run, wait)));
    await changePull(services, pullId, async (tx) => {
      if (!(await record(tx, (await getRunScope(tx, runId)).run, wait))) return false;
      return saveCheck(tx, pullId, run.headSha, wait ? waitingCheck(wait) : pendingCheck("in_progress"));
    });
  }

  return {
    /** Returns how long an outage may last. */
    async beginWait(runId: string, wait: Wait): Promise<number> {
      await show(runId, wait);
      return config.durations.hourMs;
    },
    endWait: (runId: string) => show(runId, null),
    /** So that a result which other parts make can say why this one is missing. */
    async failPart(runId: string, part: Part, failure: Failure): Promise<void> {
      await db.insert(outcomes).values({ runId, part, outcome: { failure } }).onConflictDoNothing();
    },
  };
}

/** False once the run has ended. */
async function record(tx: Db, run: Run, wait: Wait | null): Promise<boolean> {
  if (!(await updateActiveRun(tx, run.id, { waitingFor: wait }))) return false;
  if (wait?.what === run.waitingFor?.what) return true;
  const text = wait ? `Waiting for ${wait.what}. ${wait.cause}\n` : "The wait is over.\n";
  await tx.insert(transcript).values({ runId: run.id, stream: "system", text });
  return true;
}
