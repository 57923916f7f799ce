import type { SetUpProblem } from "../../domain/environment/types.ts";
import { environmentSection } from "../../domain/prompts/environment-section.ts";
import type { JailOutcome } from "../../domain/review/outcome.ts";
import { paragraphs } from "../../domain/wording.ts";
import { findSetUp, saveFirstOutcome } from "../../infra/db/run-data.ts";
import type { RunScope } from "../../infra/db/runs.ts";
import { isDiskFull } from "../../infra/system/disk.ts";
import { withEnvironment } from "../environment/with-environment.ts";
import type { Dependencies } from "../support/dependencies.ts";
import type { Job } from "./job.ts";

const NOT_IN_PLACE: SetUpProblem = {
  reason: "The dependencies were set up, but could not be put in a jail. The transcript says why.",
  log: "",
};

/**
 * Gives an agent's job the head's environment while `use` runs, and ends its prompt with what that lets it run.
 * The build is only named there, since nothing of the change's may run by itself beside the model socket.
 */
export async function withAgentEnvironment(
  deps: Dependencies,
  scope: RunScope,
  job: Job,
  use: (job: Job) => Promise<JailOutcome>,
): Promise<JailOutcome> {
  if (job.kind !== "agent") return use(job);
  const setUp = await findSetUp(deps.db, scope.run.id);
  return withEnvironment(deps, scope, "head", async ({ environment, problem }) => {
    let isInPlace = !environment?.layer;
    const onStepDone = () => {
      isInPlace = true;
    };
    const prompt = paragraphs(job.prompt, environmentSection(setUp, problem));
    const outcome = await use({ ...job, environment, onStepDone, prompt });
    // On a full disk the run waits, and keeps its environment.
    if (isInPlace || (deps.endWait && (await isDiskFull(deps.dataFolder)))) return outcome;
    await saveFirstOutcome(deps.db, {
      runId: scope.run.id,
      part: "setup/head",
      outcome: { setUpProblem: NOT_IN_PLACE },
    });
    // The agent never started. The workflow launches it again, and it then goes without.
    throw new Error(NOT_IN_PLACE.reason);
  });
}
