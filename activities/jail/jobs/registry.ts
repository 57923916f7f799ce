import type { JailOutcome } from "../../../domain/review/outcome.ts";
import type { Part } from "../../../domain/review/run.ts";
import { findSnapshot } from "../../../infra/db/run-data.ts";
import { getRunContext, type RunScope } from "../../../infra/db/runs.ts";
import type { Dependencies } from "../../support/dependencies.ts";
import type { Job } from "../job.ts";
import { analyzeJob } from "./analyze.ts";
import { answerJob } from "./answer.ts";
import { auditJob } from "./audit.ts";
import { fixJob } from "./fix.ts";
import { reviewJob } from "./review.ts";
import { scanJob } from "./scan.ts";
import { verifyJob } from "./verify.ts";

/** An outcome in place of a job means that there is nothing for a jail to do. */
export async function jobFor(deps: Dependencies, scope: RunScope, part: Part): Promise<Job | JailOutcome> {
  if (scope.task.kind === "audit") return part === "analyze" ? scanJob(deps, scope) : auditJob(deps, scope, part);
  const context = await getRunContext(deps.db, scope.run.id);
  if (context.run.question) return answerJob(deps, context, context.run.question);
  if (context.run.fix) return fixJob(deps, context, context.run.fix);
  const snapshot = await findSnapshot(deps.db, context.run.id);
  if (!snapshot) throw new Error("The review has no snapshot");
  if (part === "analyze") return analyzeJob(deps, context, snapshot);
  if (part === "verify") return verifyJob(deps, context, snapshot);
  return reviewJob(deps, context, snapshot, Number(part.slice("find/".length)));
}
