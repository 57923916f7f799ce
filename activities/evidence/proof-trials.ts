import pLimit from "p-limit";
import { readProof } from "../../domain/evidence/proof.ts";
import { reportTrial, type TrialReport, triesFor } from "../../domain/evidence/trial.ts";
import { readId } from "../../domain/findings/candidate.ts";
import type { Finding } from "../../domain/findings/types.ts";
import type { JsonObject } from "../../domain/json.ts";
import type { RunScope } from "../../infra/db/runs.ts";
import type { Dependencies } from "../support/dependencies.ts";
import { openCodeRunner } from "./code-runner.ts";
import { testProof } from "./test-proof.ts";

const notRun = (result: TrialReport["result"], why: string): TrialReport => ({
  result,
  text: `The proof was not run, because ${why}.`,
});

/** Lets a verifier try its proofs in `runProof`'s own experiment, one at a time. Nothing is stored. */
export function proofTrials(deps: Dependencies, scope: RunScope, claims: Finding[]) {
  const inTurn = pLimit(1);
  let triesLeft = triesFor(claims.length);

  return async (request: JsonObject, signal: AbortSignal): Promise<TrialReport> => {
    const claim = claims.find(({ id }) => id === readId(request.id));
    if (!claim) return notRun("failed", `"id" is none of the claims: ${claims.map(({ id }) => id).join(", ")}`);
    const proof = readProof(request.proof);
    if (!proof || proof.problem) return notRun("failed", proof?.problem ?? 'the call has no "proof"');
    if (triesLeft === 0) return notRun("untested", "no tries are left");
    triesLeft -= 1;
    return inTurn(async () => {
      signal.throwIfAborted();
      return reportTrial(await testProof(await openCodeRunner(deps, scope, signal), proof, claim), triesLeft);
    }).catch((err) => {
      if (!signal.aborted) deps.log.warn({ err, runId: scope.run.id }, "A verifier's proof could not be tried");
      return notRun("untested", "Assay could not start its jails. That says nothing about the proof or the claim");
    });
  };
}
