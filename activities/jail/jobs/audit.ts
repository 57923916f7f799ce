import { auditJobs } from "../../../domain/audit/plan.ts";
import { auditPrompt } from "../../../domain/prompts/audit-prompt.ts";
import type { JailOutcome } from "../../../domain/review/outcome.ts";
import type { Failure } from "../../../domain/run.ts";
import { needsPrice } from "../../../domain/spend/budget.ts";
import { findPrice, unpricedMessage } from "../../../domain/spend/prices.ts";
import { getAudit } from "../../../infra/db/audits.ts";
import { only } from "../../../infra/db/database.ts";
import { lessonsFor } from "../../../infra/db/learnings.ts";
import { findOutcome } from "../../../infra/db/run-data.ts";
import type { RunScope } from "../../../infra/db/runs.ts";
import { readFiles } from "../../../infra/git/read-audit.ts";
import { readGuidance } from "../../../infra/git/read-guidance.ts";
import { type Dependencies, ensureMirror } from "../../support/dependencies.ts";
import { cloneFor } from "../../support/job-inputs.ts";
import type { Job } from "../job.ts";
import { readAnswer } from "./review.ts";

/** Has one model audit one part of the repository. */
export async function auditJob(deps: Dependencies, scope: RunScope, index: number): Promise<Job | JailOutcome> {
  const { id, headSha, config } = scope.run;
  const { plan } = await getAudit(deps.db, id);
  const { part, auditor } = only(auditJobs(plan).filter((reading) => reading.key === `audit/${index}`));
  const { provider, model } = auditor;
  if (needsPrice(config.limits) && provider && model && !findPrice(provider, model, config.prices))
    return { failure: { title: "No known price", message: unpricedMessage(model) } };
  const scan = await findOutcome(deps.db, id, "analyze");
  if (!scan || !("analysis" in scan)) return { failure: scanFailure(scan) };

  const mirror = await ensureMirror(deps, scope);
  const [files, guidance, lessons] = await Promise.all([
    readFiles(mirror, headSha, part.paths),
    readGuidance(mirror, headSha, part.paths),
    lessonsFor(deps.db, scope.repository.id, part.paths),
  ]);
  return {
    kind: "agent",
    role: "audit",
    config: auditor,
    prompt: auditPrompt({ part: part.name, files, brief: plan.brief, guidance, lessons }),
    ...(await cloneFor(deps, mirror, scope, { mergeBase: headSha, config: guidance.config })),
    read: (result) => readAnswer(result, "Try again, or choose another model."),
  };
}

function scanFailure(scan: JailOutcome | undefined): Failure {
  const cause = scan && "failure" in scan ? scan.failure.message : "Its jail did not run to its end. Try again.";
  const message = `It was not asked, since the search for secrets failed and the report could have quoted one. ${cause}`;
  return { title: "The search for secrets failed", message };
}
