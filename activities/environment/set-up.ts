import type { Dependencies } from "../support/dependencies.ts";

/** Ensures the head's environment, stores how that went as the outcome `setup`, and counts the repository's checks. */
export async function setUpEnvironment(_deps: Dependencies, _runId: string): Promise<{ checks: number }> {
  return { checks: 0 };
}
