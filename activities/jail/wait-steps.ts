import { isDeepStrictEqual } from "node:util";
import { changePull } from "../../app/pulls/change-pull.ts";
import type { Services } from "../../app/services.ts";
import { pendingCheck, waitingCheck } from "../../domain/check.ts";
import type { Wait } from "../../domain/outage.ts";
import { isReview } from "../../domain/pull/policy.ts";
import { attemptKey } from "../../domain/review/outcome.ts";
import type { Failure, Part } from "../../domain/run.ts";
import { saveCheck } from "../../infra/db/checks.ts";
import type { Db } from "../../infra/db/database.ts";
import { getRunScope, updateActiveRun } from "../../infra/db/runs.ts";
import { outcomes, type Run } from "../../infra/db/schema/tasks.ts";
import { addSystemLine } from "../../infra/db/transcript.ts";

/** Returns how long an outage may last. */
export async function beginWait(services: Services, runId: string, wait: Wait): Promise<number> {
  await showWait(services, runId, wait);
  return services.config.durations.hourMs;
}

export function endWait(services: Services, runId: string): Promise<void> {
  return showWait(services, runId, null);
}

/** Stores why a part has no outcome, so that a result made from the other parts can say so. */
export async function failPart({ db }: Services, runId: string, part: Part, failure: Failure, attempt = 1) {
  const row = { runId, part: attemptKey(part, attempt), outcome: { failure } };
  await db.insert(outcomes).values(row).onConflictDoNothing();
}

/** Shows on the run, in its transcript and in a review's check what it waits for, or with null that it goes on. */
async function showWait(services: Services, runId: string, wait: Wait | null): Promise<void> {
  const { run, task } = await getRunScope(services.db, runId);
  if (isDeepStrictEqual(run.waitingFor, wait)) return;
  const { pullId } = task;
  if (!pullId || !isReview(run)) return void (await services.db.transaction((tx) => recordWait(tx, run, wait)));
  await changePull(services, pullId, async (tx) => {
    if (!(await recordWait(tx, (await getRunScope(tx, runId)).run, wait))) return false;
    return saveCheck(tx, pullId, run.headSha, wait ? waitingCheck(wait) : pendingCheck("in_progress"));
  });
}

/** False once the run has ended. */
async function recordWait(tx: Db, run: Run, wait: Wait | null): Promise<boolean> {
  if (!(await updateActiveRun(tx, run.id, { waitingFor: wait }))) return false;
  if (wait?.what === run.waitingFor?.what) return true;
  await addSystemLine(tx, run.id, wait ? `Waiting for ${wait.what}. ${wait.cause}` : "The wait is over.");
  return true;
}
