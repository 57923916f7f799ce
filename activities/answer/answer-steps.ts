import { concludeRun } from "../../app/runs/conclude.ts";
import type { Services } from "../../app/services.ts";
import type { Ending } from "../../domain/run.ts";
import type { Usage } from "../../domain/spend/budget.ts";
import { updateActiveRun } from "../../infra/db/runs.ts";

/** False if the run was cancelled before it began. */
export function beginAnswer({ db }: Services, runId: string): Promise<boolean> {
  return updateActiveRun(db, runId, { state: "running" });
}

export function concludeAnswer(services: Services, runId: string, ending: Ending, usage: Usage): Promise<void> {
  return concludeRun(services, runId, ending, usage);
}
