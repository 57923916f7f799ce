import { mkdtemp, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { completedCheck, failedFor } from "../../domain/check.ts";
import { shellQuote } from "../../domain/environment/shell-quote.ts";
import { messageOf, UserError } from "../../domain/errors.ts";
import { needsDecision, testsHeadline } from "../../domain/fix/test-report.ts";
import { plainText } from "../../domain/markdown/text.ts";
import { openFindings, type Report, type WorkTreeFix } from "../../domain/report.ts";
import { pluralize, quotePaths } from "../../domain/wording.ts";
import { commitLocally } from "../../infra/git/borrow-local.ts";
import { treeWithPatch } from "../../infra/git/fix-commit.ts";
import { patchWorkTree } from "../../infra/git/patch-work-tree.ts";
import type { LocalRun } from "./local-run.ts";
import type { PreparedChange } from "./prepare-change.ts";
import type { RunSeries } from "./run-series.ts";

const NOT_WRITTEN = "The fix was not written";

/** Has the agent fix the open findings, writes its patch to the work tree, and reviews the result. */
export async function fixAndReviewAgain(change: PreparedChange & LocalRun, series: RunSeries, first: Report) {
  const { mirror, source, head, selected, progress, signal } = change;
  const open = openFindings(first);
  if (open.length === 0 || signal.aborted) return first;
  progress.line(`Fixing ${pluralize(open.length, "finding")}`);
  const { patch, summary, tests, run } = await series.fix(head, first.findings);
  const fix: WorkTreeFix = { files: [], summary, tests, patchFile: null, problem: null };
  if (patch.length === 0) {
    const message = run.error ?? "The agent changed nothing. Fix the findings by hand.";
    return withFix(first, { ...fix, problem: { title: "No fix was made", message } });
  }

  let fixed: string;
  try {
    if (tests && needsDecision(tests)) throw new UserError(testsHeadline(tests));
    fixed = await commitLocally(mirror, await treeWithPatch(mirror, head, patch), [head], "Fix the review's findings");
    await mirror.keep([fixed]);
    signal.throwIfAborted();
    fix.files = await patchWorkTree(mirror, source, head, fixed);
  } catch (error) {
    const patchFile = await savePatch(patch);
    const message = `${NOT_WRITTEN}. ${messageOf(error)} To take it anyway, run at the repository's root: git apply ${shellQuote(patchFile)}`;
    return withFix(first, { ...fix, patchFile, problem: { title: NOT_WRITTEN, message } });
  }

  progress.line(`Wrote the fix to ${quotePaths(fix.files)}. Reviewing again`);
  // Whatever ends it, the report must still tell of the edits.
  const second = await series
    .review(fixed, first.memory, selected && [...selected, ...fix.files])
    .catch((error): Report => {
      const reason = `The fix was written, but not reviewed. ${messageOf(error)}`;
      return {
        ...first,
        run: { ...first.run, state: "failed", error: reason },
        check: completedCheck("failure", "The fix was not reviewed", plainText(reason)),
      };
    });
  const concerned = new Set([...fix.files, ...open.map(({ path }) => path)]);
  if (change.onlyStaged || change.stagedPaths.some((path) => concerned.has(path))) {
    const message = `The fix is in the work tree, so a commit of what is staged would lack it. Run "git add" on ${quotePaths(fix.files)}.`;
    fix.problem = { title: "The fix is not staged", message };
  }
  return withFix(second, fix);
}

/** A fix that was asked for and is not where it counts is no pass. */
function withFix(report: Report, fix: WorkTreeFix): Report {
  return { ...report, fix, check: fix.problem ? failedFor(report.check, fix.problem.title) : report.check };
}

/** A patch that was paid for is never lost. */
async function savePatch(patch: Buffer): Promise<string> {
  const file = join(await mkdtemp(join(tmpdir(), "assay-fix-")), "fix.patch");
  await writeFile(file, patch);
  return file;
}
