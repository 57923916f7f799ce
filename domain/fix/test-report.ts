import { shorten } from "../markdown/characters.ts";
import { codeBlock, codeSpan, plainText } from "../markdown/text.ts";
import type { Failure, RunState } from "../run.ts";
import { paragraphs, pluralize, section, shortSha } from "../wording.ts";
import type { FixTestResult, FixTests } from "./fix-tests.ts";
import type { ApprovalDecision } from "./order.ts";

const MAX_OUTPUTS = 3;

/** One sentence of plain text on how the tests went. */
export function testsHeadline({ status, results }: FixTests): string {
  const count = (wanted: FixTestResult["result"]) =>
    `${results.filter(({ result }) => result === wanted).length} of ${pluralize(results.length, "command")}`;
  return {
    passed: `Assay tested the patch: ${count("passed")} passed.`,
    failed: `The patch failed its tests: ${count("failed")} failed.`,
    inconclusive: `The patch's tests are inconclusive: ${count("passed")} passed.`,
    not_run: "The patch is not tested: nothing could be run.",
    faulted: "The patch is not tested: Assay could not finish testing it.",
  }[status];
}

export function testTitle({ kind, name }: Pick<FixTestResult, "kind" | "name">): string {
  return { build: "The build", proof: `The proof of ${name}`, check: `The check ${JSON.stringify(name)}` }[kind];
}

/** In Markdown: what ran and what passed, and then, apart from that, the agent's cleaned `summary`. */
export function testsReport(tests: FixTests, summary: string | null): string {
  const line = (test: FixTestResult) =>
    `- ${plainText(testTitle(test))} (${codeSpan(shorten(test.command, 200))}) ${plainText(test.detail)}.`;
  const failures = tests.results.filter(({ result, output }) => result === "failed" && output !== "");
  return paragraphs(
    `**${testsHeadline(tests)}**`,
    tests.results.map(line).join("\n"),
    ...tests.notes.map(plainText),
    ...failures
      .slice(0, MAX_OUTPUTS)
      .flatMap((test) => [`${plainText(testTitle(test))} printed:`, codeBlock(test.output, "text")]),
    section("**The agent's own account, which Assay has not checked**", summary),
  );
}

interface ReportedRun {
  state: RunState;
  commitSha: string | null;
  decision: ApprovalDecision | null;
  failure: Failure | null;
  summary: string | null;
}

/** The pull request hears of a fix that was pushed, or that its tests hold back. */
export function needsComment({ state }: ReportedRun, tests: FixTests): boolean {
  return state === "ready" || (state === "waiting" && needsDecision(tests));
}

/** The pull request's comment on a fix. `task` is a link in Markdown, as is `fixPull` for a fix in its own pull request. */
export function fixComment(run: ReportedRun, tests: FixTests, task: string, fixPull?: string): string {
  return paragraphs(whereItStands(run, task, fixPull), testsReport(tests, run.summary));
}

function whereItStands({ state, commitSha, decision, failure }: ReportedRun, task: string, fixPull?: string): string {
  if (failure) return `The patch of ${task} was not delivered. ${plainText(failure.message)}`;
  if (state !== "ready" || !commitSha) return `Nothing was pushed. The patch waits for approval in ${task}.`;
  const fix = `The fix from ${task} is commit ${shortSha(commitSha)}${fixPull ? ` in ${fixPull}` : ""}`;
  if (decision?.standing) return `${fix}. ${plainText(standingNote(decision.by))}`;
  return `${fix}${decision ? `, approved by ${plainText(decision.by)}` : ""}.`;
}

export const standingNote = (by: string) =>
  `Nobody looked at this patch: ${by} had approved the pull request's later fixes in advance.`;

/** Whether the patch must wait for a person, whatever the settings and the earlier approvals say. */
export function needsDecision({ status, isSuspect }: FixTests): boolean {
  return status === "failed" || status === "faulted" || isSuspect === true;
}
