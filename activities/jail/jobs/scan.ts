import { readSecrets } from "../../../domain/analyzers/read-analysis.ts";
import { getAudit } from "../../../infra/db/audits.ts";
import type { RunScope } from "../../../infra/db/runs.ts";
import { readForScan } from "../../../infra/git/read-audit.ts";
import type { Dependencies } from "../../support/dependencies.ts";
import { mirrorFor } from "../../support/mirror-for.ts";
import { secretlintLaunch, UNREADABLE } from "../analyzers.ts";
import type { Job } from "../job.ts";

/** Finds the secrets in an audited commit, so that no model's quote of one is kept. */
export async function scanJob(deps: Dependencies, scope: RunScope): Promise<Job> {
  const { plan } = await getAudit(deps.db, scope.run.id);
  const files = await readForScan(await mirrorFor(deps, scope), scope.run.headSha, plan);
  const { prompt, ...program } = secretlintLaunch(files);
  return {
    job: "audit",
    prompt,
    program,
    // secretlint reads its text from the prompt.
    checkout: async () => {},
    read({ stdout }) {
      const secrets = readSecrets(stdout, files);
      return secrets ? { analysis: { candidates: [], secrets } } : UNREADABLE;
    },
  };
}
