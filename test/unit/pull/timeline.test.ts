import { expect, test } from "@jest/globals";
import { changedValues } from "../../../domain/pull/changes.ts";
import { timelineOf } from "../../../domain/pull/timeline.ts";

const [A, B] = ["a", "b"].map((digit) => digit.repeat(40));
const at = (minute: number) => new Date(Date.UTC(2026, 0, 1, 0, minute));
const PULL = { title: "Add", body: "", state: "open", merged: false, draft: true, headSha: A, baseRef: "main" };
const FIX = { findings: ["F1", "F2"], instructions: "Keep the name" };

const run = (values) => ({ task: 1, state: "ready", headSha: A, createdAt: at(1), endedAt: at(2), ...values });
const told = (runs, events = []) =>
  timelineOf({ author: "ada", createdAt: at(0) }, runs, events)
    .slice(1)
    .map(({ actor, text, reason }) => `${actor ? `${actor} ` : ""}${text}${reason ? ` (${reason})` : ""}`);

test.each([
  [{ draft: false }, "bob", ["bob marked the pull request as ready"]],
  [{ baseRef: "next" }, null, ["The base was changed from main to next"]],
  [{ title: "Sum", body: "Why" }, "bob", ["bob changed the title from “Add” to “Sum”", "bob edited the description"]],
  [{ state: "closed" }, null, ["The pull request was closed"]],
  [{ state: "closed", merged: true, headSha: B }, "bob", ["bbbbbbb was pushed", "bob merged the pull request"]],
])("the change %j by %s", (change, actor, texts) => {
  const event = { at: at(1), actor, action: "pull.changed", ...changedValues(PULL, { ...PULL, ...change }) };
  expect(told([], [event])).toEqual(texts);
});

test("an event holds only what changed, and never the description", () => {
  expect(changedValues(PULL, { ...PULL })).toBeNull();
  expect(changedValues(PULL, { ...PULL, body: "password", draft: false })).toEqual({
    before: { draft: true },
    after: { draft: false, body: "changed" },
  });
});

test.each([
  [{ commitSha: B }, "The fix was pushed as bbbbbbb"],
  [{ commitSha: B, fix: { ...FIX, pullNumber: 8 } }, "The fix was pushed as bbbbbbb, in pull request #8"],
  [{}, "The fix changed nothing"],
  [{ state: "failed", failure: { message: "It moved." } }, "The fix failed: It moved."],
  [{ state: "cancelled", failure: { message: "bob refused." } }, "The fix was not pushed: bob refused."],
])("a fix that ends with %j", (end, text) => {
  expect(told([run({ fix: FIX, requestedBy: "bob", ...end })])).toEqual([
    "bob asked for a fix of F1, F2 (Keep the name)",
    text,
  ]);
});

test("runs and events are told in order, a review before what it caused", () => {
  const runs = [
    run({ state: "cancelled", failure: { title: "Superseded by bbbbbbb" } }),
    run({ headSha: B, endedAt: at(5), verdict: { title: "No findings", conclusion: "success" } }),
    run({ state: "running", requestedBy: "bob", createdAt: at(7), endedAt: null }),
  ];
  const events = [
    { at: at(3), actor: "bob", action: "patch.rejected", after: { task: 2, feedback: "Too wide" } },
    { at: at(3), actor: "bob", action: "patch.approved", after: { task: 2, scope: "pull", feedback: "" } },
    { at: at(4), actor: "bob", action: "patch.approved", after: { task: 3, scope: "once", standing: true } },
    { at: at(5), actor: null, action: "finding.fixed", after: { finding: "F1", commit: B } },
    { at: at(6), actor: "eve", action: "standing_approval.withdrawn", before: { approved_by: "bob" } },
    { at: at(6), actor: "eve", action: "learning.deleted", before: { text: "For admins", finding: null } },
  ];
  expect(told(runs, events)).toEqual([
    "The review of aaaaaaa gave no verdict: Superseded by bbbbbbb",
    "bob rejected the patch (Too wide)",
    "bob approved the patch, and all later fixes",
    "bob had approved the patch in advance, unseen",
    "Reviewed bbbbbbb: No findings",
    "F1 was fixed in bbbbbbb",
    "eve withdrew bob's approval of all later fixes",
    "eve deleted a learning",
    "bob asked for a review",
  ]);
});
