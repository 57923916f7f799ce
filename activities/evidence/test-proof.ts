import { type Experiment, type ExperimentResult, runExperiment } from "../../domain/evidence/experiment.ts";
import type { OfferedProof, SuggestedEdit } from "../../domain/evidence/proof.ts";
import { secondsFor } from "../../domain/evidence/time-limits.ts";
import type { PlacedFinding } from "../../domain/findings/types.ts";
import { commitSuggestion, commitTypedPatch } from "../../infra/git/trial-commit.ts";
import type { CodeRunner } from "./code-runner.ts";

export type ProvenClaim = Omit<SuggestedEdit, "suggestion"> & Pick<PlacedFinding, "suggestion">;

/** Runs a proof on the head and on its controls. It stores nothing. */
export async function testProof(
  runner: CodeRunner,
  proof: OfferedProof,
  claim: ProvenClaim,
): Promise<ExperimentResult> {
  const { mirror, setUp, scope } = runner;
  const { files, command, expect, patch } = proof;
  const { suggestion } = claim;
  const { headSha, config } = scope.run;
  const fixes: Experiment["fixes"] = [];
  // The suggestion goes first, as readers gain more from knowing that it works.
  if (suggestion !== null)
    fixes.push({ name: "suggestion", apply: () => commitSuggestion(mirror, headSha, { ...claim, suggestion }) });
  if (patch) fixes.push({ name: "patch", apply: () => commitTypedPatch(mirror, headSha, patch, runner.withheld) });
  const seconds = secondsFor.proof(config.seconds);
  const result = await runExperiment(proof, {
    run: (on) => runner.run({ on, files, command, expect, seconds }),
    fixes,
  });
  const preparation = [setUp?.setup, setUp?.build].filter((step) => typeof step === "string");
  return preparation.length > 0 ? { ...result, evidence: { ...result.evidence, preparation } } : result;
}
