import { beginRun } from "../../app/runs/create.ts";
import { auditJobs, partWeight } from "../../domain/audit/plan.ts";
import { getAudit } from "../../infra/db/audits.ts";
import type { Dependencies } from "../support/dependencies.ts";

/** Returns the jails to run: none, if the audit was cancelled before it began. */
export async function beginAudit({ db }: Dependencies, runId: string) {
  if (!(await beginRun({ db }, runId))) return [];
  const { plan } = await getAudit(db, runId);
  return auditJobs(plan).map(({ key, part }) => ({ part: key, weight: partWeight(part) }));
}
