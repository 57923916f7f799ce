import { eq } from "drizzle-orm";
import { assembleAudit, isAnswered } from "../../../domain/audit/assemble.ts";
import { auditSummary } from "../../../domain/audit/render.ts";
import type { AuditReport } from "../../../domain/audit/report.ts";
import type { Ending } from "../../../domain/run.ts";
import { NO_USAGE } from "../../../domain/spend/budget.ts";
import { getAudit } from "../../../infra/db/audits.ts";
import type { Db } from "../../../infra/db/database.ts";
import { listOutcomes } from "../../../infra/db/run-data.ts";
import { getRunScope } from "../../../infra/db/runs.ts";
import { audits, runs } from "../../../infra/db/schema/tasks.ts";
import { endRun, type RunEnd } from "../../pulls/cancel-runs.ts";

/** Answers that were paid for make a report however the run ended. */
export async function saveAuditResult(tx: Db, runId: string, ending: Ending): Promise<void> {
  const scope = await getRunScope(tx, runId);
  const { headSha, usage } = scope.run;
  const { plan } = await getAudit(tx, runId);
  const report = await assembleAudit(plan, await listOutcomes(tx, runId), headSha, usage ?? NO_USAGE);
  if (isAnswered(report)) {
    await tx.update(audits).set({ report }).where(eq(audits.runId, runId));
    await tx
      .update(runs)
      .set({ summary: auditSummary(report) })
      .where(eq(runs.id, runId));
  }
  await endRun(tx, scope, endOf(ending, report));
}

function endOf(ending: Ending, report: AuditReport): RunEnd {
  if (ending.kind === "cancelled")
    return { state: "cancelled", failure: { title: "Cancelled", message: "The audit was cancelled." } };
  if (ending.kind === "faulted")
    return { state: "failed", failure: { title: "The audit could not run", message: ending.message } };
  if (isAnswered(report)) return { state: "ready" };
  const causes = new Map(report.failures.map(({ model, message }) => [model, `${model}: ${message}`]));
  const message = `No model answered. ${[...causes.values()].join(" ")}`;
  return { state: "failed", failure: { title: "No model answered", message } };
}
