import { paragraphs } from "../wording.ts";
import type { ExperimentResult } from "./experiment.ts";

/** Where the proxy takes (POST) a proof that the built-in verifier wants to try, as `{"id", "proof"}`. */
export const TRIALS_PATH = "/assay/trials";

/** The worker's answer. It is for the model alone: only `runProof` makes evidence. */
export interface TrialReport {
  /** "untested" is for a sound proof that could not be run. */
  result: "reproduced" | "untested" | "failed";
  text: string;
}

const TRIES_PER_CLAIM = 4;
const MAX_TRIES = 24;

/** How many proofs one launch of a verifier may try, on whichever of its claims. */
export const triesFor = (claims: number) => Math.min(MAX_TRIES, claims * TRIES_PER_CLAIM);

export function reportTrial({ evidence, controlOutput }: ExperimentResult, triesLeft: number): TrialReport {
  const isReproduced = evidence.status === "reproduced";
  const text = paragraphs(
    `${isReproduced ? "Reproduced" : "Not reproduced"}. ${evidence.reason} Tries left: ${triesLeft}.`,
    evidence.output && `Output on the head:\n${evidence.output}`,
    controlOutput && `Output of the last control:\n${controlOutput}`,
  );
  return { result: isReproduced ? "reproduced" : evidence.couldNotRun ? "untested" : "failed", text };
}
