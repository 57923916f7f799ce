import { partWeight, readingsOf } from "../../domain/audit/plan.ts";
import type { Ending } from "../../domain/review/run.ts";
import type { Usage } from "../../domain/spend/budget.ts";
import { endAudit, getAudit } from "../../infra/db/audits.ts";
import { updateActiveRun } from "../../infra/db/runs.ts";
import type { Dependencies } from "../support/dependencies.ts";

export function createAuditSteps({ db }: Dependencies) {
  return {
    /** Returns the jails to run: none, if the audit was cancelled before it began. */
    async beginAudit(runId: string) {
      if (!(await updateActiveRun(db, runId, { state: "running" }))) return [];
      const { plan } = await getAudit(db, runId);
      return readingsOf(plan).map(({ key, part }) => ({ part: key, weight: partWeight(part) }));
    },
    concludeAudit: (runId: string, ending: Ending, usage: Usage) => endAudit(db, runId, ending, usage),
  };
}
