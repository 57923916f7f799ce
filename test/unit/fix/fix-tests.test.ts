import { expect, test } from "@jest/globals";
import { readClosingReport } from "../../../domain/fix/closing-report.ts";
import { asSecondAttempt, faultedTests, isNoWorse, judgeTest, summarizeTests } from "../../../domain/fix/fix-tests.ts";
import { findStrays, NO_LEFTOVERS, withListing } from "../../../domain/fix/leftovers.ts";
import { fixComment, needsDecision, testsReport } from "../../../domain/fix/test-report.ts";

const exited = (code, hasExpected = false) => ({ end: "exited", code, hasExpected, output: "printed" });
const RAN = {
  passes: exited(0),
  fails: exited(1),
  "shows the problem": exited(1, true),
  hangs: { end: "stopped", limit: "time", output: "" },
  "is not built": { end: "not run", failed: "build", output: "" },
};
const judged = (before, after, kind = "check") =>
  judgeTest({ kind, name: "unit", command: "make", head: RAN[before] }, RAN[after]);
const summary = (results, paths = {}) => summarizeTests({ notes: [] }, results, { added: [], changed: [], ...paths });

test.each([
  ["shows the problem", "passes", "passed"],
  ["shows the problem", "shows the problem", "failed"],
  ["shows the problem", "fails", "failed"],
  ["shows the problem", "hangs", "failed"],
  ["is not built", "shows the problem", "failed"],
  ["passes", "fails", "failed"],
  ["passes", "hangs", "failed"],
  ["passes", "is not built", "failed"],
  ["fails", "passes", "passed"],
  ["fails", "fails", "inconclusive"],
  ["is not built", "is not built", "inconclusive"],
])("a command that %s on the head and %s on the patch has %s", (before, after, result) => {
  expect(judged(before, after).result).toBe(result);
});

test("only a failure or a fault holds a patch, and only a pass is called one", () => {
  const [passed, failed, old] = [judged("passes", "passes"), judged("passes", "fails"), judged("fails", "fails")];
  const all = [
    summary([passed, old]),
    summary([passed, failed]),
    summary([old]),
    summary([]),
    faultedTests("No jail."),
  ];
  expect(all.map(({ status }) => status)).toEqual(["passed", "failed", "inconclusive", "not_run", "faulted"]);
  expect(all.map(needsDecision)).toEqual([false, true, false, false, true]);
});

test.each([
  [{ added: ["api/conftest.py"] }, "inconclusive", "tests' configuration"],
  [{ changed: ["package-lock.json"] }, "inconclusive", "earlier dependencies"],
  [{ changed: ["test/cart.test.js"] }, "passed", "changes or removes existing tests"],
])("a patch with %j is %s, and says why", (paths, status, note) => {
  expect(summary([judged("passes", "passes")], paths)).toMatchObject({
    status,
    notes: [expect.stringContaining(note)],
  });
});

test("a patch has not passed while a proof has not", () => {
  expect(summary([judged("passes", "passes"), judged("hangs", "hangs", "proof")]).status).toBe("inconclusive");
});

test.each([
  ["passes", [], ["src/cart.js"], false],
  ["passes", ["test/cart.test.js"], ["src/cart.js"], false],
  ["passes", ["test/cart.test.js"], ["test/cart.test.js"], true],
  ["passes", ["jest.config.js"], ["jest.config.js"], true],
  ["is not built", [], [], true],
])("a second patch that %s, changes %j and has retouched %j is held: %s", (ran, changed, retouched, isHeld) => {
  expect(needsDecision(asSecondAttempt(summary([judged(ran, ran)], { changed }), retouched))).toBe(isHeld);
});

test("the second patch wins a tie, but not by breaking the build before anything else can fail", () => {
  const failed = judged("passes", "fails");
  const [one, two, unbuilt] = [[failed], [failed, failed], [judged("passes", "is not built", "build")]].map(summary);
  const seconds = [one, two, unbuilt, faultedTests("")];
  expect(seconds.map((second) => isNoWorse(second, two))).toEqual([true, true, false, false]);
  const neverBuilt = summary([judged("fails", "fails", "build")]);
  expect([isNoWorse(two, one), isNoWorse(two, unbuilt), isNoWorse(neverBuilt, one)]).toEqual([false, true, false]);
});

test("names and output stay text in a report, and the agent's words come last under their own heading", () => {
  const failed = { ...judged("passes", "fails"), name: "@all <b>", command: "a `b`", output: "```\n/merge" };
  const report = testsReport(summary([failed]), "All tests pass.");
  expect(report).toMatch(/^\*\*The patch failed its tests: 1 of 1 command failed/);
  expect(report).toContain('- The check "@\u200Ball &lt;b>" (`` a `b` ``) exited with status 1');
  expect(report).toContain("````text\n```\n/merge\n````");
  expect(report).toMatch(/Assay has not checked\*\*\n\nAll tests pass.$/);
});

test.each([
  [{ state: "waiting" }, "Nothing was pushed. The patch waits for approval in T."],
  [{ state: "ready", commitSha: "abcdef123", decision: { by: "ann" } }, "is commit abcdef1, approved by ann."],
  [{ state: "ready", commitSha: "abcdef123", decision: { by: "ann", standing: true } }, "abcdef1. Nobody looked"],
  [{ state: "cancelled", failure: { message: "ann refused the patch." } }, "was not delivered. ann refused"],
])("the comment on a fix that is %j", (run, text) => {
  expect(fixComment(run, summary([]), "T")).toContain(text);
});

test("the comment on a fix names the pull request that it went to", () => {
  expect(fixComment({ state: "ready", commitSha: "abcdef123" }, summary([]), "T", "P")).toContain("abcdef1 in P.");
});

const BLOB = "a".repeat(40);
const listing = `:100644 100644 ${"b".repeat(40)} ${BLOB} M\0stamp\0out/\0a/__pycache__/\0a b.log\0../\0/\0cut sho`;

test("a listing of leftovers loses what is malformed or outside the clone", () => {
  expect(withListing(NO_LEFTOVERS, listing)).toEqual({
    created: ["out/", "a/__pycache__/", "a b.log"],
    rewritten: { stamp: BLOB },
  });
});

test.each([
  ["out/deep/x.js", true, BLOB, true],
  ["a b.log", true, BLOB, true],
  ["tests/__pycache__/x.pyc", true, BLOB, true],
  ["proof.js", true, BLOB, true],
  ["stamp", false, BLOB, true],
  ["stamp", false, "c".repeat(40), false],
  ["stamp", false, null, false],
  ["proof.js", false, BLOB, false],
  ["test/kept.js", true, BLOB, false],
  ["src/out/x.js", true, BLOB, false],
  ["outer/x.js", true, BLOB, false],
])("%s (new: %s, blob %s) is a stray: %s", (path, isNew, blob, isStray) => {
  const leftovers = withListing(NO_LEFTOVERS, listing);
  const strays = findStrays([{ path, isNew, blob }], leftovers, ["proof.js", "test/kept.js"], ["test/kept.js"]);
  expect(strays).toEqual(isStray ? [path] : []);
});

test("only the closing report keeps a file", () => {
  const report = '```json\n{"addressed": [], "kept": ["./a/[id].js", 7]}\n```';
  expect(readClosingReport(`Done.\n${report}`, [])).toEqual({ prose: "Done.\n", addressed: [], kept: ["a/[id].js"] });
  expect(readClosingReport("I kept proof.js.", []).kept).toEqual([]);
});
