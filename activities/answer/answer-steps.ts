import { eq } from "drizzle-orm";
import { changePull } from "../../app/pulls/change-pull.ts";
import type { Services } from "../../app/services.ts";
import type { JailOutcome } from "../../domain/review/outcome.ts";
import type { Ending } from "../../domain/review/run.ts";
import type { Usage } from "../../domain/spend/budget.ts";
import { findOutcome } from "../../infra/db/run-data.ts";
import { getRunContext, updateActiveRun } from "../../infra/db/runs.ts";
import { type Run, runs } from "../../infra/db/schema/tasks.ts";
import { tellThread } from "./tell-thread.ts";

export function createAnswerSteps(services: Services) {
  const { db } = services;
  return {
    beginAnswer: (runId: string) => updateActiveRun(db, runId, { state: "running" }),

    /** The reply is stored with the run's usage, so a second attempt finds that and adds nothing. */
    async concludeAnswer(runId: string, ending: Ending, usage: Usage): Promise<void> {
      await changePull(services, (await getRunContext(db, runId)).pull.id, async (tx) => {
        if ((await getRunContext(tx, runId)).run.usage) return;
        await tx.update(runs).set({ usage }).where(eq(runs.id, runId));
        await updateActiveRun(tx, runId, endOf(ending, await findOutcome(tx, runId, "answer")));
        await tellThread(tx, runId);
      });
    },
  };
}

function endOf(ending: Ending, outcome: JailOutcome | undefined): Partial<Run> {
  if (outcome && "reply" in outcome) return { state: "ready", summary: outcome.reply };
  if (outcome && "failure" in outcome) return { state: "failed", failure: outcome.failure };
  if (ending.kind === "faulted")
    return { state: "failed", failure: { title: "The agent could not run", message: ending.message } };
  return { state: "cancelled", failure: { title: "Cancelled", message: "The run was cancelled." } };
}
