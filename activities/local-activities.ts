import { concludeRun } from "../app/runs/conclude.ts";
import { beginRun } from "../app/runs/create.ts";
import { finishedPaths } from "../domain/review/coverage.ts";
import type { Part } from "../domain/run.ts";
import { findOutcome, getSnapshot } from "../infra/db/run-data.ts";
import { updateActiveRun } from "../infra/db/runs.ts";
import { chooseFix } from "./fix/choose-fix.ts";
import { bind, createReviewActivities } from "./review-activities.ts";
import type { Dependencies } from "./support/dependencies.ts";
import type { Activities } from "./types.ts";

const JAIL_STEP_NAMES: Record<string, string> = {
  analyze: "Analyzing",
  map: "Analyzing",
  find: "Reviewing",
  verify: "Verifying",
  draft: "Fixing",
  audit: "Auditing",
};

/** What the command line runs: reviews, audits and fixes, each telling its observer how far it is. */
export function createLocalActivities(deps: Dependencies) {
  const steps = createReviewActivities(deps);
  const { db, observer } = deps;
  const files = { done: 0, total: 0 };
  let name = "";
  function show(step = name): void {
    name = step;
    observer?.onStep({ name, files: files.total > 0 ? { ...files } : null });
  }
  const shown =
    <Args extends unknown[], Result>(step: string, activity: (...args: Args) => Result) =>
    (...args: Args) => {
      show(step);
      return activity(...args);
    };

  async function countFinished(runId: string, part: Part, group: number): Promise<void> {
    const outcome = await findOutcome(db, runId, part);
    if (!outcome || !("answer" in outcome)) return;
    const snapshot = await getSnapshot(db, runId);
    files.done += finishedPaths(snapshot, snapshot.groups[group]?.paths ?? [], outcome.answer).length;
    show();
  }

  return {
    ...steps,
    ...bind(deps, { chooseFix, concludeFix: concludeRun }),
    async snapshotRules(runId) {
      show("Reading the change");
      const plan = await steps.snapshotRules(runId);
      if (plan.parts.length > 0)
        files.total = (await getSnapshot(db, runId)).groups.flatMap(({ paths }) => paths).length;
      return plan;
    },
    async launchJail(launch) {
      const [kind = "", group] = launch.part.split("/");
      show(JAIL_STEP_NAMES[kind]);
      const tally = await steps.launchJail(launch);
      if (kind === "find") await countFinished(launch.runId, launch.part, Number(group));
      return tally;
    },
    setUpEnvironment: shown("Setting up the environment", steps.setUpEnvironment),
    runCheck: shown("Running the checks", steps.runCheck),
    runProof: shown("Running proofs", steps.runProof),
    runBaseline: shown("Testing before the fix", steps.runBaseline),
    testFix: shown("Testing the fix", steps.testFix),
    async beginFix(runId) {
      await beginRun(deps, runId);
      return "begun";
    },
    /** The workflow delivers nothing here: the command writes the patch to the work tree. */
    async judgeFix(runId) {
      const outcome = await findOutcome(db, runId, "fix");
      if (outcome && "fix" in outcome) await updateActiveRun(db, runId, { state: "ready" });
      return "drop";
    },
  } satisfies Partial<Activities>;
}
