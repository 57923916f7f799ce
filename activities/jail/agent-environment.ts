import { environmentSection } from "../../domain/prompts/environment-section.ts";
import { paragraphs } from "../../domain/wording.ts";
import { findSetUp } from "../../infra/db/run-data.ts";
import type { RunScope } from "../../infra/db/runs.ts";
import { withEnvironment } from "../environment/with-environment.ts";
import type { Dependencies } from "../support/dependencies.ts";
import type { Job } from "./job.ts";

/**
 * Gives an agent's job the head's environment while `use` runs, and ends its prompt with what that lets it run.
 * The build is only named there, since nothing of the change's may run by itself beside the model socket.
 */
export async function withAgentEnvironment<T>(
  deps: Dependencies,
  scope: RunScope,
  job: Job,
  use: (job: Job) => Promise<T>,
): Promise<T> {
  if (job.kind !== "agent") return use(job);
  const setUp = await findSetUp(deps.db, scope.run.id);
  return withEnvironment(deps, scope, "head", ({ environment, problem }) =>
    use({ ...job, environment, prompt: paragraphs(job.prompt, environmentSection(setUp, problem)) }),
  );
}
