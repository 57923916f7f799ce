import { concludeRun } from "../../app/runs/conclude.ts";
import { auditJobs, partWeight } from "../../domain/audit/plan.ts";
import type { Ending } from "../../domain/run.ts";
import type { Usage } from "../../domain/spend/budget.ts";
import { getAudit } from "../../infra/db/audits.ts";
import { updateActiveRun } from "../../infra/db/runs.ts";
import type { Dependencies } from "../support/dependencies.ts";

/** Returns the jails to run: none, if the audit was cancelled before it began. */
export async function beginAudit({ db }: Dependencies, runId: string) {
  if (!(await updateActiveRun(db, runId, { state: "running" }))) return [];
  const { plan } = await getAudit(db, runId);
  return auditJobs(plan).map(({ key, part }) => ({ part: key, weight: partWeight(part) }));
}

export function concludeAudit({ db }: Dependencies, runId: string, ending: Ending, usage: Usage): Promise<void> {
  return concludeRun({ db }, runId, ending, usage);
}
