import { expect, test } from "@jest/globals";
import { withFeedback } from "../../../domain/fix/order.ts";
import { destinationOf, findBlocker, hasBranchMoved, isPushUnseen, isRepeatOf } from "../../../domain/fix/queue.ts";

const at = (minutes: number) => new Date(minutes * 60_000);
const FEATURE = { number: 1, headRef: "feature", headSha: "a", headSeenAt: at(0) };
const OWN = { ...FEATURE, number: 2, headRef: "assay/fix-1-1.1" };

const fix = (task: number, state: string, { number = 1, order = {}, run = {}, ...place } = {}) => ({
  task: { number: task },
  pull: FEATURE,
  fixPull: null,
  run: { number, state, headSha: "a", commitSha: null, fix: { delivery: "commit", ...order }, ...run },
  ...place,
});
const apart = { order: { delivery: "pull_request" } };

test.each([
  [{}, "feature", false],
  [apart, "assay/fix-1-3.1", true],
  [{ order: { isBranchProtected: true } }, "assay/fix-1-3.1", true],
  [{ ...apart, fixPull: OWN }, OWN.headRef, false],
])("the destination of %j", (given, branch, isNew) => {
  expect(destinationOf(fix(3, "queued", given))).toEqual({ branch, isNew });
});

test.each([
  ["one that runs on its branch", [fix(1, "running"), fix(2, "queued")], [null, 1]],
  ["a patch that waits there", [fix(1, "waiting"), fix(2, "queued")], [null, 1]],
  ["the one queued before it, and not the reverse", [fix(1, "queued"), fix(2, "queued")], [null, 1]],
  ["a later one that has begun", [fix(1, "queued"), fix(2, "running")], [2, null]],
  ["nothing that has ended", [fix(1, "failed"), fix(2, "queued")], [null, null]],
  ["no fix in its own pull request", [fix(1, "waiting", apart), fix(2, "queued")], [null, null]],
  ["nothing, if it opens its own", [fix(1, "waiting"), fix(2, "queued", apart)], [null, null]],
  ["its own task, wherever that goes", [fix(1, "waiting", apart), fix(1, "queued", { number: 2 })], [null, 1]],
  [
    "another pull request's fix of the same branch",
    [fix(1, "running", { fixPull: OWN }), fix(2, "queued", { pull: OWN })],
    [null, 1],
  ],
])("a queued fix waits for %s", (_, fixes, blockers) => {
  const blockerOf = (each) => (each.run.state === "queued" && findBlocker(each, fixes)?.task.number) || null;
  expect(fixes.map(blockerOf)).toEqual(blockers);
});

test("a patch is outdated only by the branch that it would be pushed to", () => {
  const pull = { ...FEATURE, headSha: "b" };
  const moved = [fix(1, "waiting", { pull }), fix(1, "waiting", { fixPull: { ...OWN, headSha: "b" } })];
  const unharmed = [
    fix(1, "waiting"),
    fix(1, "queued", { pull }),
    fix(1, "waiting", { pull, ...apart }),
    fix(1, "waiting", { pull, fixPull: OWN }),
    fix(1, "running", { pull, run: { commitSha: "b" } }),
  ];
  expect([moved.filter(hasBranchMoved), unharmed.filter(hasBranchMoved)]).toEqual([moved, []]);
});

test("the next fix waits a while for a forge that has not yet reported the last one's push", () => {
  const pushed = fix(1, "ready", { run: { commitSha: "b", finishedAt: at(10) } }).run;
  expect(isPushUnseen(FEATURE, pushed, at(11))).toBe(true);
  expect(isPushUnseen(FEATURE, pushed, at(16))).toBe(false);
  expect(isPushUnseen({ ...FEATURE, headSha: "b" }, pushed, at(11))).toBe(false);
  expect(isPushUnseen({ ...FEATURE, headSeenAt: at(11) }, pushed, at(11))).toBe(false);
  expect(isPushUnseen(FEATURE, { ...pushed, fix: { pullNumber: 2 } }, at(11))).toBe(false);
  expect(isPushUnseen(OWN, { ...pushed, fix: { pullNumber: 2 } }, at(11))).toBe(true);
});

test.each([
  ["running", ["F1", "F3"], "Otherwise", true],
  ["running", ["F3"], "", false],
  ["running", [], "Something else", false],
  ["ready", ["F1"], " ", true],
  ["ready", ["F1"], "Otherwise", false],
  ["failed", ["F1", "F2"], "", false],
])("beside a %s fix of F1 and F2, is one of %j with %j a repeat? %s", (state, findings, instructions, isRepeat) => {
  const run = { state, fix: { findings: ["F1", "F2"], instructions: "" } };
  expect(isRepeatOf(run, { findings, instructions })).toBe(isRepeat);
});

test("a queued follow-up takes on the feedback, and each comment once, as it last read", () => {
  const queued = { instructions: "Add a note", comments: [{ id: "b", body: "new" }] };
  expect(withFeedback(queued, "Use a function", [{ id: "a" }, { id: "b", body: "old" }])).toEqual({
    instructions: "Use a function\n\nAdd a note",
    comments: [{ id: "a" }, { id: "b", body: "new" }],
  });
});
