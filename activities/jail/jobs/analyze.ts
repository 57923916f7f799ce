import { readAnalysis } from "../../../domain/analyzers/read-analysis.ts";
import type { JailOutcome } from "../../../domain/review/outcome.ts";
import type { Snapshot } from "../../../domain/review/snapshot.ts";
import type { RunContext } from "../../../infra/db/runs.ts";
import { checkoutChanged } from "../../../infra/git/checkout.ts";
import type { Dependencies } from "../../support/dependencies.ts";
import { mirrorFor } from "../../support/mirror-for.ts";
import { analyzerLaunch, UNREADABLE } from "../analyzers.ts";
import type { Job } from "../job.ts";

/** Covers the files that an earlier review read too, so that their secrets stay out of what this one posts. */
export async function analyzeJob(
  deps: Dependencies,
  context: RunContext,
  { diffs, mergeBase }: Snapshot,
): Promise<Job | JailOutcome> {
  const launch = analyzerLaunch(diffs);
  if (!launch) return { analysis: { candidates: [], secrets: [] } };
  const { prompt, ...program } = launch;
  const mirror = await mirrorFor(deps, context);
  return {
    job: "review",
    prompt,
    program,
    checkout: (folder) => checkoutChanged(mirror, folder, mergeBase, context.run.headSha),
    read({ stdout }) {
      const analysis = readAnalysis(stdout, diffs);
      return analysis ? { analysis } : UNREADABLE;
    },
  };
}
