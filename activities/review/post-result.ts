import { concludeRun } from "../../app/runs/conclude.ts";
import type { Ending } from "../../domain/run.ts";
import type { Usage } from "../../domain/spend/budget.ts";
import { findCheck } from "../../infra/db/checks.ts";
import { getRunContext } from "../../infra/db/runs.ts";
import type { Dependencies } from "../support/dependencies.ts";

/** Concludes a review, and returns the conclusion of its commit's check. */
export async function postResult(deps: Dependencies, runId: string, ending: Ending, usage: Usage) {
  const { db, log, publicUrl } = deps;
  const { repository, pull, run } = await getRunContext(db, runId);
  const leftToday = await deps.leftToday?.(repository);
  // No signal: the pull request's workflow awaits this run, and the sweep wakes it should it have lost track.
  await concludeRun({ db }, runId, ending, usage, { log, publicUrl, leftToday });
  return (await findCheck(db, pull.id, run.headSha))?.check.conclusion ?? null;
}
