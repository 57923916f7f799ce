import { RECIPES } from "../environment/recipes/registry.ts";
import { describeResult } from "../evidence/checks.ts";
import { isTestConfiguration, isTestFile } from "../evidence/test-files.ts";
import { type CodeResult, failsAsExpected, hasPassed, type Proof } from "../evidence/types.ts";
import { quotePaths } from "../wording.ts";
import type { Leftovers } from "./leftovers.ts";

export const TEST_KINDS = ["build", "proof", "check"] as const;
export const TEST_RESULTS = ["passed", "failed", "inconclusive"] as const;
export const FIX_TEST_STATUSES = [...TEST_RESULTS, "not_run", "faulted"] as const;

/** One command that a patch is tested with. */
export interface FixTest extends Partial<Pick<Proof, "files" | "expect">> {
  kind: (typeof TEST_KINDS)[number];
  /** A check's name, a proof's finding, or "build". */
  name: string;
  command: string;
}

/** What Assay learns on the head before the agent starts. */
export interface Baseline {
  tests: (FixTest & { head: CodeResult })[];
  leftovers: Leftovers;
  /** What these tests cannot show, in plain text. */
  notes: string[];
}

export interface FixTestResult extends Pick<FixTest, "kind" | "name" | "command"> {
  /** "failed" is the patch's doing. "inconclusive" did not pass, and did not before the patch either. */
  result: (typeof TEST_RESULTS)[number];
  /** Completes a sentence about the command. */
  detail: string;
  /** Empty for one that passed. */
  output: string;
}

/** What Assay saw when it tested a patch. No model has a say in it. Every text is plain. */
export interface FixTests {
  status: (typeof FIX_TEST_STATUSES)[number];
  results: FixTestResult[];
  notes: string[];
  /** A second patch that did not fail, and may only have silenced what the first one failed. */
  isSuspect?: true;
}

/** What a patch touches. */
export interface PatchedPaths {
  added: string[];
  /** Changed, moved or deleted. */
  changed: string[];
}

/** Compares what a command did on the patch with what it did on the head. */
export function judgeTest(
  { kind, name, command, head }: Baseline["tests"][number],
  patched: CodeResult,
): FixTestResult {
  const judged = (result: FixTestResult["result"], detail: string) => {
    return { kind, name, command, result, detail, output: result === "passed" ? "" : patched.output };
  };
  const [before, now] = [describeResult(head), describeResult(patched)];
  if (hasPassed(patched)) {
    if (hasPassed(head)) return judged("passed", "passed, as it did before the patch");
    return judged(
      "passed",
      failsAsExpected(head) ? "passed, and failed before the patch" : `passed; before, it ${before}`,
    );
  }
  if (hasPassed(head)) return judged("failed", `${now}, and passed before the patch`);
  if (failsAsExpected(patched)) return judged("failed", "still fails");
  if (failsAsExpected(head)) return judged("failed", `${now}, so it does not show that the problem is gone`);
  return judged("inconclusive", before === now ? `${now}, as before the patch` : `${now}; before, it ${before}`);
}

export function summarizeTests(baseline: Baseline, results: FixTestResult[], paths: PatchedPaths): FixTests {
  if (results.length === 0) return { status: "not_run", results, notes: baseline.notes };
  const all = [...paths.added, ...paths.changed];
  const note = (matching: string[], text: (names: string) => string) =>
    matching.length > 0 ? [text(quotePaths(matching, 5))] : [];
  const doubts = [
    ...note(
      all.filter(isTestConfiguration),
      (names) => `The patch changes the tests' configuration (${names}), which can make a test pass by turning it off.`,
    ),
    ...note(
      all.filter((path) => RECIPES.some(({ keyFiles }) => keyFiles.test(path))),
      (names) => `The patch changes a manifest or lock file (${names}), and was tested with the earlier dependencies.`,
    ),
  ];
  const editedTests = note(
    paths.changed.filter(isTestFile),
    (names) => `The patch changes or removes existing tests (${names}). Any checks ran on the changed tests.`,
  );
  const has = (wanted: FixTestResult["result"]) => results.some(({ result }) => result === wanted);
  const isProven = results.every(({ kind, result }) => kind !== "proof" || result === "passed");
  const isClean = has("passed") && isProven && doubts.length === 0;
  const status = has("failed") ? "failed" : isClean ? "passed" : "inconclusive";
  return { status, results, notes: [...doubts, ...editedTests, ...baseline.notes] };
}

/**
 * An agent that has seen a test fail can turn the test off, so its second patch needs a clean pass.
 * `retouched` are the head's files that the second attempt itself changed.
 */
export function asSecondAttempt(tests: FixTests, retouched: string[]): FixTests {
  if (tests.status === "failed" || (tests.status === "passed" && !retouched.some(isTestFile))) return tests;
  const note = "This does not show that the first patch's failure was mended and not silenced, so a person decides.";
  return { ...tests, status: "inconclusive", isSuspect: true, notes: [...tests.notes, note] };
}

export function faultedTests(cause: string): FixTests {
  return { status: "faulted", results: [], notes: [cause] };
}

/** Whether a second patch did at least as well as the first. Nothing is worse than a broken build. */
export function isNoWorse(second: FixTests, first: FixTests): boolean {
  const cost = ({ results }: FixTests) =>
    results.reduce((sum, { kind, result }) => sum + (result === "passed" ? 0 : kind === "build" ? Infinity : 1), 0);
  return second.status !== "faulted" && cost(second) <= cost(first);
}
