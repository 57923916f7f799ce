import { quotePaths, REDACTED } from "../wording.ts";
import { describeResult } from "./checks.ts";
import type { OfferedProof } from "./proof.ts";
import { isTestConfiguration, isTestFile } from "./test-files.ts";
import { type CodeResult, type Evidence, failsAsExpected, hasPassed, type ProofRerun } from "./types.ts";

/** The head with a proposed fix applied. */
export interface FixedHead {
  commit: string;
  /** What the fix touches. */
  paths: string[];
}

/** What an experiment needs done. Each run is of the proof, in a fresh jail. */
export interface Experiment {
  run(on: "head" | "base" | { commit: string }): Promise<CodeResult>;
  /** In the order to try them. `apply` gives null for a fix that does not apply. */
  fixes: { name: "patch" | "suggestion"; apply(): Promise<FixedHead | null> }[];
}

export interface ExperimentResult {
  evidence: Evidence;
  /** What the last control printed, if that failed. */
  controlOutput?: string;
}

/** A finding is reproduced when its proof fails twice on the head, as it says it will, and passes on a control. */
export async function runExperiment(proof: OfferedProof, { run, fixes }: Experiment): Promise<ExperimentResult> {
  const { files, command, expect } = proof;
  let output = "";
  let isUnfitToRun = proof.problem !== undefined;
  const isRedacted = [command, expect, ...Object.values(files)].some((text) => text.includes(REDACTED));
  const notReproduced = (reason: string, couldNotRun = false): ExperimentResult => ({
    evidence: {
      status: "not_reproduced",
      reason: isRedacted
        ? `${reason} What looked like a secret was redacted from it, which may have broken it.`
        : reason,
      command,
      files,
      expect,
      output,
      control: null,
      ...((couldNotRun || isRedacted) && { couldNotRun: true }),
      ...(isUnfitToRun && { isUnfitToRun }),
    },
  });
  const reproduced = (control: "base" | "fix", where: string): Evidence => {
    const reason = `The proof failed twice on the head with the expected output, and passed ${where}.`;
    return { status: "reproduced", reason, command, files, expect, output, control };
  };
  if (proof.problem) return notReproduced(`The proof was not run, because ${proof.problem}.`);

  const first = await run("head");
  output = first.output;
  isUnfitToRun = first.end === "stopped";
  if (!failsAsExpected(first)) return notReproduced(`On the head the proof ${describeMiss(first)}.`, isUntested(first));
  const second = await run("head");
  isUnfitToRun = second.end === "stopped";
  if (!failsAsExpected(second)) {
    const flaky = isUntested(second) ? "" : ", so it is flaky";
    return notReproduced(`The second time on the head the proof ${describeMiss(second)}${flaky}.`, isUntested(second));
  }

  const base = await run("base");
  if (hasPassed(base)) return { evidence: reproduced("base", "on the merge base") };
  const misses = [`On the merge base it ${describeResult(base)}.`];
  let last = base;
  for (const { name, apply } of fixes) {
    const fixed = await apply();
    const unfit = fixed?.paths.filter(
      (path) => Object.hasOwn(files, path) || isTestConfiguration(path) || isTestFile(path),
    );
    if (!fixed) misses.push(`The ${name} does not apply.`);
    else if (unfit?.length) misses.push(`The ${name} is no control, as it touches the tests: ${quotePaths(unfit)}.`);
    else {
      last = await run(fixed);
      if (hasPassed(last)) {
        const evidence = reproduced("fix", `with the ${name} applied`);
        return { evidence: name === "suggestion" ? { ...evidence, isSuggestionTested: true } : evidence };
      }
      misses.push(`With the ${name} it ${describeResult(last)}.`);
    }
  }
  const reason = `The proof failed on the head as expected, but no control passed. ${misses.join(" ")}`;
  return { ...notReproduced(reason, isUntested(base)), controlOutput: last.output };
}

/** What a reproduced finding's proof says about a later head. */
export function rerunResult(result: CodeResult): ProofRerun["result"] {
  if (hasPassed(result)) return "passes";
  if (failsAsExpected(result)) return "still fails";
  // A busy host can stop a proof that still applies.
  return isUntested(result) || result.end === "stopped" ? "could not run" : "no longer applies";
}

/** The proof is not to blame: what it needs was not there. */
function isUntested(result: CodeResult): boolean {
  return result.end === "not run" && result.failed !== "files";
}

function describeMiss(result: CodeResult): string {
  const isOtherFailure = result.end === "exited" && result.code !== 0;
  return `${describeResult(result)}${isOtherFailure ? " without the expected output" : ""}`;
}
