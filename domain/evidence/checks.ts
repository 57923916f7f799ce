import { type CheckRun, type CodeResult, hasPassed } from "./types.ts";

/** Whether a check failed through the commit's own code. A build that fails counts, and a missing environment does not. */
export function hasFailed(result: CodeResult): boolean {
  return !hasPassed(result) && !(result.end === "not run" && result.failed === "environment");
}

/** Whether it fails on the head and passes on the merge base. */
export function isNewFailure({ head, base }: CheckRun): boolean {
  return hasFailed(head) && base !== undefined && hasPassed(base);
}

/** Completes a sentence about a command, as in "The proof exited with status 1". */
export function describeResult(result: CodeResult): string {
  if (result.end === "exited") return result.code === 0 ? "passed" : `exited with status ${result.code}`;
  if (result.end === "stopped") return `was stopped at its limit on ${result.limit}`;
  return `could not run, because ${NOT_RUN[result.failed]}`;
}

const NOT_RUN = {
  environment: "the dependencies could not be set up",
  build: "the build failed",
  files: "its files could not be written as new files",
};
