import { analyzerInput, readAnalysis } from "../../../domain/analyzers/read-analysis.ts";
import type { JailOutcome } from "../../../domain/review/outcome.ts";
import { getSnapshot } from "../../../infra/db/run-data.ts";
import type { RunScope } from "../../../infra/db/runs.ts";
import { checkoutChanged } from "../../../infra/git/checkout.ts";
import { type Dependencies, ensureMirror } from "../../support/dependencies.ts";
import { analyzersCommand } from "../analyzers-command.ts";
import type { Job } from "../job.ts";

/** Runs the analyzers on the whole change, even files that an earlier review read, so that their secrets are redacted. */
export async function analyzeJob(deps: Dependencies, scope: RunScope): Promise<Job | JailOutcome> {
  const { diffs, mergeBase } = await getSnapshot(deps.db, scope.run.id);
  const input = analyzerInput(diffs);
  if (input.files.length === 0) return { analysis: { candidates: [], secrets: [] } };
  const mirror = await ensureMirror(deps, scope);
  return {
    ...analyzersCommand(input, (stdout) => readAnalysis(stdout, diffs)),
    checkout: (folder) => checkoutChanged(mirror, folder, mergeBase, scope.run.headSha),
  };
}
