import { expect, test } from "@jest/globals";
import { isAutofixDue, isReviewDue, isTrusted } from "../../../domain/pull/policy.ts";
import { settingsSchema } from "../../../domain/settings.ts";

const PULL = {
  headSha: "head",
  draft: false,
  author: "Dependabot",
  authorIsAgent: false,
  isOwn: false,
  isFork: false,
  revision: 5,
  baseRevision: 1,
};
const run = (reason, revision, state = "ready", commitSha = null) => ({ reason, revision, state, commitSha });
const rounds = (count) => Array.from({ length: count }, (_, revision) => run("autofix", revision));

test.each([
  ["a push", {}, {}, [run("review", 4)], true],
  ["a revision whose review failed", {}, {}, [run("review", 5, "failed")], false],
  ["a revision whose review a person cancelled", {}, {}, [run("review", 5, "cancelled")], false],
  ["a draft", {}, { draft: true }, [], false],
  ["a draft, with drafts on", { drafts: true }, { draft: true }, [], true],
  ["an agent's change, for people only", { authors: "people" }, { authorIsAgent: true }, [], false],
  ["a person's change, for agents only", { authors: "agents" }, {}, [], false],
  ["an opening, on request only", { trigger: "request" }, {}, [], false],
  ["a push, on open only", { trigger: "open" }, {}, [run("review", 4)], false],
  ["a push that cancelled the opening review", { trigger: "open" }, {}, [run("review", 4, "cancelled")], true],
  ["a new base, on open only", { trigger: "open" }, { baseRevision: 5 }, [run("review", 4)], true],
  ["our fix, on request only", { trigger: "request" }, {}, [run("requested-fix", 4, "ready", "head")], true],
  ["our fix's pull request, on request only", { trigger: "request" }, { isOwn: true }, [], true],
])("whether a review is due for %s", (_, settings, pull, runs, expected) => {
  expect(isReviewDue(settingsSchema.parse(settings), { ...PULL, ...pull }, runs)).toBe(expected);
});

test.each([
  ["a reviewed head", {}, [run("review", 5)], true],
  ["a head that is not reviewed yet", {}, [run("review", 4)], false],
  ["a failed review", {}, [run("review", 5, "failed")], false],
  ["a head that had its round", {}, [run("review", 5), run("autofix", 5, "failed")], false],
  ["a third round", {}, [...rounds(2), run("requested-fix", 3), run("re-review", 5)], true],
  ["a fourth round", {}, [...rounds(3), run("re-review", 5)], false],
  ["a fork", { isFork: true }, [run("review", 5)], false],
  ["our fix's pull request", { isOwn: true }, [run("review", 5)], false],
])("whether autofix is due for %s", (_, pull, runs, expected) => {
  expect(isAutofixDue(settingsSchema.parse({ autofix: true }), { ...PULL, ...pull }, runs)).toBe(expected);
  expect(isAutofixDue(settingsSchema.parse({}), { ...PULL, ...pull }, runs)).toBe(false);
});

test("a trusted author is matched whole, in any case", () => {
  const trusts = (login) => isTrusted(settingsSchema.parse({ trusted_authors: [login] }), PULL);
  expect([trusts("dependabot"), trusts("dependa")]).toEqual([true, false]);
});
