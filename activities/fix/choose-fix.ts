import { type ChangeScope, changePull } from "../../app/pulls/change-pull.ts";
import { type FixTests, faultedTests, isNoWorse, summarizeTests } from "../../domain/fix/fix-tests.ts";
import { needsDecision, testsHeadline } from "../../domain/fix/test-report.ts";
import { plainText } from "../../domain/markdown/text.ts";
import type { JailOutcome, ProposedFix } from "../../domain/review/outcome.ts";
import { paragraphs, quotePaths, section } from "../../domain/wording.ts";
import type { Db } from "../../infra/db/database.ts";
import { findBaseline, findDraftTests, removeDrafts } from "../../infra/db/fixes.ts";
import { findOutcome, saveFirstOutcome } from "../../infra/db/run-data.ts";
import { getRunContext, updateActiveRun } from "../../infra/db/runs.ts";
import { addSystemLine } from "../../infra/db/transcript.ts";

interface Choice {
  fix: ProposedFix;
  tests: FixTests;
}

/**
 * Makes the best of the agent's drafts the run's patch, and holds it for approval if its tests failed. Nobody sees a draft,
 * so a run's patch never changes. `fault` says why a step of the testing, or the second attempt, did not finish.
 */
export async function chooseFix(scope: ChangeScope, runId: string, fault: string | null): Promise<void> {
  const { pull } = await getRunContext(scope.db, runId);
  await changePull(scope, pull.id, async (tx) => {
    const first = await findOutcome(tx, runId, "draft", 1);
    if (!first) return false;
    const choice = "fix" in first && first.fix.patch !== "" ? await choose(tx, runId, first.fix, fault) : null;
    await saveFirstOutcome(tx, { runId, part: "fix", outcome: choice ? { fix: choice.fix } : withoutPatch(first) });
    await removeDrafts(tx, runId);
    if (!choice) return false;
    const strays = straysNote(choice.fix);
    const fixTests = strays ? withNote(choice.tests, strays) : choice.tests;
    await saveFirstOutcome(tx, { runId, part: "fix-tests", outcome: { fixTests } });
    return needsDecision(fixTests) && hold(tx, runId, choice);
  });
}

const withNote = (tests: FixTests, note: string): FixTests => ({ ...tests, notes: [...tests.notes, note] });

function straysNote({ leftOut = [] }: ProposedFix): string | null {
  if (leftOut.length === 0) return null;
  return `Left out of the patch, as files of a proof, the build or a check: ${quotePaths(leftOut)}.`;
}

/** An empty patch has no tests whose notes could say what was left out of it. */
function withoutPatch(draft: JailOutcome): JailOutcome {
  if (!("fix" in draft)) return draft;
  const { fix } = draft;
  return { fix: { ...fix, summary: paragraphs(plainText(straysNote(fix) ?? ""), fix.summary) } };
}

async function choose(tx: Db, runId: string, fix: ProposedFix, fault: string | null): Promise<Choice> {
  const baseline = await findBaseline(tx, runId);
  if (baseline?.tests.length === 0) return { fix, tests: summarizeTests(baseline, [], { added: [], changed: [] }) };
  const tests = await findDraftTests(tx, runId, 1);
  if (!tests) return { fix, tests: faultedTests(fault ?? "The run was decided before its tests began.") };
  if (tests.status !== "failed") return { fix, tests };

  const keepFirst = (why: string, summary = fix.summary) => ({ fix: { ...fix, summary }, tests: withNote(tests, why) });
  const second = await findOutcome(tx, runId, "draft", 2);
  if (!second)
    return keepFirst(fault ? `A second attempt failed. ${fault}` : "No budget or time was left for a second attempt.");
  if (!("fix" in second)) return keepFirst(`A second attempt failed. ${"failure" in second && second.failure.message}`);
  if (second.fix.patch === "" || second.fix.patch === fix.patch) {
    const summary = paragraphs(fix.summary, section("After the tests failed:", second.fix.summary));
    return keepFirst("A second attempt gave no other patch.", summary);
  }
  const secondTests = await findDraftTests(tx, runId, 2);
  if (!secondTests || secondTests.status === "faulted")
    return keepFirst("This is the first of two patches. The second could not be tested.");
  if (!isNoWorse(secondTests, tests)) return keepFirst("This is the first of two patches. The second did worse.");
  return { fix: second.fix, tests: withNote(secondTests, "This is the second patch. The first failed its tests.") };
}

/** Clears an approval that came before the failure was known. `judgeFix` applies no standing one to a run that waits. */
async function hold(tx: Db, runId: string, { fix: { summary }, tests }: Choice): Promise<boolean> {
  const { run } = await getRunContext(tx, runId);
  if (run.decision?.approved === false) return false;
  const fix = run.fix && { ...run.fix, needsApproval: true };
  const isHeld = await updateActiveRun(tx, runId, { state: "waiting", decision: null, summary, fix });
  if (isHeld) await addSystemLine(tx, runId, `${testsHeadline(tests)} It waits for approval.`);
  return isHeld;
}
