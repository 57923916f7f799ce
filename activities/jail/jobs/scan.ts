import { readSecrets } from "../../../domain/analyzers/read-analysis.ts";
import { getAudit } from "../../../infra/db/audits.ts";
import type { RunScope } from "../../../infra/db/runs.ts";
import { readForScan } from "../../../infra/git/read-audit.ts";
import { type Dependencies, ensureMirror } from "../../support/dependencies.ts";
import { analyzersCommand } from "../analyzers-command.ts";
import type { Job } from "../job.ts";

/** Finds the secrets in an audited commit, so that no model's quote of one is kept. */
export async function scanJob(deps: Dependencies, scope: RunScope): Promise<Job> {
  const { plan } = await getAudit(deps.db, scope.run.id);
  const passages = await readForScan(await ensureMirror(deps, scope), scope.run.headSha, plan);
  return {
    ...analyzersCommand({ passages, files: [] }, (stdout) => readSecrets(stdout, passages)),
    // The text to search is in the input, so the jail needs no clone.
    checkout: async () => {},
  };
}
