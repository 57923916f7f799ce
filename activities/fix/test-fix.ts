import { shellQuote } from "../../domain/environment/shell-quote.ts";
import { secondsFor } from "../../domain/evidence/time-limits.ts";
import { type CodeResult, couldNotStart, hasPassed, isReproduced } from "../../domain/evidence/types.ts";
import {
  asSecondAttempt,
  type Baseline,
  type FixTest,
  type FixTestResult,
  type FixTests,
  faultedTests,
  judgeTest,
  summarizeTests,
} from "../../domain/fix/fix-tests.ts";
import { listLeftoversScript, NO_LEFTOVERS, withListing } from "../../domain/fix/leftovers.ts";
import { testsHeadline } from "../../domain/fix/test-report.ts";
import { attemptKey } from "../../domain/review/outcome.ts";
import { isActive } from "../../domain/run.ts";
import { pluralize } from "../../domain/wording.ts";
import { findBaseline, findDraft, findDraftTests, listFindingsToFix } from "../../infra/db/fixes.ts";
import { findSetUp, saveFirstOutcome } from "../../infra/db/run-data.ts";
import { getRunContext, type RunContext } from "../../infra/db/runs.ts";
import { addSystemLine } from "../../infra/db/transcript.ts";
import { changedEntries, namesOf } from "../../infra/git/tree-entries.ts";
import { type CodeRun, type CodeRunner, openCodeRunner } from "../evidence/code-runner.ts";
import { commitFix } from "../support/commit-fix.ts";
import type { Dependencies } from "../support/dependencies.ts";

/** Runs a fix's tests on the head, to learn which pass there and what they leave behind. Returns how many there are. */
export async function runBaseline(deps: Dependencies, runId: string): Promise<number> {
  const context = await getRunContext(deps.db, runId);
  if (!isActive(context.run.state)) return 0;
  if (!(await findBaseline(deps.db, runId))) {
    const { tests, notes } = await planTests(deps, context);
    const baseline: Baseline = { tests: [], leftovers: NO_LEFTOVERS, notes };
    let runner: CodeRunner | undefined;
    for (const test of tests) {
      runner ??= await openCodeRunner(deps, context);
      let listing = "";
      const head = await runTest(runner, test, "head", {
        command: listLeftoversScript(Object.keys(test.files ?? {}).map(shellQuote)),
        onOutput: (text) => {
          listing += text;
        },
      });
      baseline.tests.push({ ...test, head });
      baseline.leftovers = withListing(baseline.leftovers, listing);
    }
    if (runner) await runner.save("baseline", { baseline });
    else await saveFirstOutcome(deps.db, { runId, part: "baseline", outcome: { baseline } });
  }
  return (await findBaseline(deps.db, runId))?.tests.length ?? 0;
}

/** Runs those tests on the patch of one attempt, and says whether the agent should try again. */
export async function testFix(deps: Dependencies, runId: string, attempt: number): Promise<{ hasFailed: boolean }> {
  const { db } = deps;
  const context = await getRunContext(db, runId);
  const [baseline, draft] = [await findBaseline(db, runId), await findDraft(db, runId, attempt)];
  const isWanted = isActive(context.run.state) && context.run.decision?.approved !== false;
  const earlier = attempt > 1 ? await findDraft(db, runId, attempt - 1) : undefined;
  // To test the same patch again would let a flaky test decide.
  const isRepeated = draft?.patch === earlier?.patch;
  if (!isWanted || !baseline || !draft?.patch || isRepeated) return { hasFailed: false };
  if (!(await findDraftTests(db, runId, attempt))) {
    await addSystemLine(db, runId, `Testing the patch with ${pluralize(baseline.tests.length, "command")}.`);
    const runner = await openCodeRunner(deps, context);
    const commit = await commitFix(runner.mirror, context, draft.patch);
    const earlierCommit = earlier && (await commitFix(runner.mirror, context, earlier.patch));
    const fixTests = await testCommit(runner, baseline, commit, earlierCommit);
    await runner.save(attemptKey("draft-tests", attempt), { fixTests });
    await addSystemLine(db, runId, testsHeadline(fixTests));
  }
  return { hasFailed: (await findDraftTests(db, runId, attempt))?.status === "failed" };
}

async function planTests({ db }: Dependencies, context: RunContext): Promise<{ tests: FixTest[]; notes: string[] }> {
  const [setUp, findings] = await Promise.all([findSetUp(db, context.run.id), listFindingsToFix(db, context)]);
  if (setUp?.problem) return { tests: [], notes: [`The dependencies could not be set up. ${setUp.problem.reason}`] };
  const proofs = findings.filter(isReproduced).flatMap(({ id, evidence }): FixTest[] => {
    if (!evidence) return [];
    return [{ kind: "proof", name: id, command: evidence.command, files: evidence.files, expect: evidence.expect }];
  });
  const checks = (setUp?.checks ?? []).map((check): FixTest => ({ kind: "check", ...check }));
  const build: FixTest[] = setUp?.build ? [{ kind: "build", name: "build", command: setUp.build }] : [];
  const unproven = findings.filter((finding) => !isReproduced(finding)).map(({ id }) => id);
  const noChecks = setUp
    ? "The base branch's .assay.yaml names no checks."
    : "The environment is off, so no checks ran.";
  const notes = [
    ...(unproven.length > 0 ? [`No proof tests the fix of ${unproven.join(", ")}.`] : []),
    ...(checks.length === 0 ? [noChecks] : []),
  ];
  return { tests: [...build, ...proofs, ...checks], notes };
}

/** A proof runs with its stored files, so a copy that the patch has weakened does not count. */
function runTest(
  runner: CodeRunner,
  { kind, command, files, expect }: FixTest,
  on: CodeRun["on"],
  afterwards?: CodeRun["afterwards"],
): Promise<CodeResult> {
  const seconds = secondsFor[kind](runner.scope.run.config.seconds);
  return runner.run({
    command,
    files,
    expect,
    replacesFiles: true,
    isBuild: kind === "build",
    on,
    seconds,
    afterwards,
  });
}

async function testCommit(runner: CodeRunner, baseline: Baseline, commit: string, earlier?: string): Promise<FixTests> {
  const results: FixTestResult[] = [];
  for (const test of baseline.tests) {
    const patched = await runTest(runner, test, { commit });
    if (couldNotStart(patched)) return faultedTests("The dependencies were set up, but could not be put in place.");
    results.push(judgeTest(test, patched));
    if (test.kind === "build" && !hasPassed(patched)) break;
  }
  const entries = await changedEntries(runner.mirror, runner.scope.run.headSha, commit);
  const added = entries.filter(({ before }) => !before).flatMap(namesOf);
  const changed = entries.filter(({ before }) => before).flatMap(namesOf);
  const tests = summarizeTests(baseline, results, { added, changed });
  if (!earlier) return tests;
  const sinceEarlier = new Set((await changedEntries(runner.mirror, earlier, commit)).flatMap(namesOf));
  return asSecondAttempt(
    tests,
    changed.filter((path) => sinceEarlier.has(path)),
  );
}
