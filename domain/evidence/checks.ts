import { type CheckRun, type CodeResult, couldNotStart, hasPassed } from "./types.ts";

type CheckCommand = Pick<CheckRun, "name" | "command" | "isBuild">;

/** The build runs before each check. With no check it runs alone, since a review must know whether the head builds. */
export function checksToRun(setUp: { build: string | null; checks: CheckCommand[] } | undefined): CheckCommand[] {
  if (setUp?.build && setUp.checks.length === 0) return [{ name: "build", command: setUp.build, isBuild: true }];
  return setUp?.checks ?? [];
}

/** Whether a check failed through the commit's own code. A build that fails counts, and a missing environment does not. */
export function hasFailed(result: CodeResult): boolean {
  return !hasPassed(result) && !couldNotStart(result);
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
  start: "Assay met a fault or ran out of time",
  environment: "the dependencies could not be set up",
  build: "the build failed",
  files: "its files could not be written as new files",
};
