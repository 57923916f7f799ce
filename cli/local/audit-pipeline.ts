import { auditorName } from "../../domain/audit/plan.ts";
import { pluralize, shortSha } from "../../domain/wording.ts";
import { addAudit, getAudit } from "../../infra/db/audits.ts";
import { getRunScope } from "../../infra/db/runs.ts";
import { borrowCommit } from "../../infra/git/borrow-local.ts";
import { type AuditOrder, planAudit } from "../../infra/git/read-audit.ts";
import type { Jail } from "../../infra/jail/jail.ts";
import type { LocalWorker } from "../../worker/local-worker.ts";
import { type LocalRun, runLocally } from "./local-run.ts";

export { withLocalWorker } from "../../worker/local-worker.ts";

export function runAudit(audit: LocalRun & { sha: string; order: AuditOrder }, worker: LocalWorker, jail: Jail) {
  const { source, sha, order, config, progress } = audit;
  return runLocally(audit, worker, jail, {
    async createRun(db, repository, mirror) {
      await borrowCommit(mirror, source, sha);
      const plan = await planAudit(mirror, sha, order);
      const models = plan.auditors.map(auditorName).join(", ");
      progress.line(`Auditing ${shortSha(sha)} in ${pluralize(plan.parts.length, "part")} with ${models}`);
      return (await addAudit(db, repository, { sha, plan, config, by: null })).run;
    },
    readResult: async (db, runId) => ({
      report: (await getAudit(db, runId)).report,
      failure: (await getRunScope(db, runId)).run.failure,
    }),
  });
}
