/** An experiment that a verifier offers for a finding. */
export interface Proof {
  /** New files, by path from the repository's root. */
  files: Record<string, string>;
  command: string;
  /** What the output holds when the problem shows. */
  expect: string;
  /** A unified diff that removes the problem. */
  patch?: string;
}

/** What Assay saw when it ran a finding's proof. Every text is plain, redacted and capped. */
export interface Evidence extends Pick<Proof, "files" | "command" | "expect"> {
  status: "reproduced" | "not_reproduced";
  reason: string;
  /** From the first run on the head. */
  output: string;
  /** Where the proof passed. Null unless it is reproduced. */
  control: "base" | "fix" | null;
  /** Set when the control was the finding's own suggestion. */
  isSuggestionTested?: true;
  /** Set when the environment, the build or redaction got in the way, so that the proof says nothing about the finding. */
  couldNotRun?: true;
  /** Set when the proof was refused, or stopped at a limit. Nobody is then invited to run it outside a jail. */
  isUnfitToRun?: true;
  /** What a person runs first in their own checkout: the set-up and the build. */
  preparation?: string[];
}

/** How one command went in a fresh jail. `output` is both streams in order, cleaned, redacted and capped. */
export type CodeResult = { output: string } & (
  | {
      end: "exited";
      code: number;
      /** Whether the whole output held the text that was expected. */
      hasExpected: boolean;
    }
  | {
      end: "stopped";
      /** Such as "time" or "processes". */
      limit: string;
    }
  | {
      end: "not run";
      /** The step before the command that failed. */
      failed: "start" | "environment" | "build" | "files";
    }
);

/** One of the repository's `checks`. */
export interface CheckRun {
  name: string;
  command: string;
  /** Set for the build, which stands in where there are no checks. */
  isBuild?: true;
  head: CodeResult;
  /** Only for a check that failed on the head. */
  base?: CodeResult;
}

/** What an open finding's proof did on a new head. */
export interface ProofRerun {
  findingId: string;
  result: "passes" | "still fails" | "no longer applies" | "could not run";
  output: string;
}

export const BLOCK_ON = ["any", "reproduced"] as const;
export type BlockOn = (typeof BLOCK_ON)[number];

export function hasPassed(result: CodeResult): boolean {
  return result.end === "exited" && result.code === 0;
}

/** Whether a proof shows its problem. */
export function failsAsExpected(result: CodeResult): boolean {
  return result.end === "exited" && result.code !== 0 && result.hasExpected;
}

/** Whether the command did not run, through no fault of the commit's code. */
export function couldNotStart(result: CodeResult): boolean {
  return result.end === "not run" && (result.failed === "start" || result.failed === "environment");
}

export function reproducedFirst(a: { evidence?: Evidence }, b: { evidence?: Evidence }): number {
  return Number(isReproduced(b)) - Number(isReproduced(a));
}

export function isReproduced({ evidence }: { evidence?: Evidence }): boolean {
  return evidence?.status === "reproduced";
}
