import { expect, test } from "@jest/globals";
import { withLaterDismissal } from "../../../domain/findings/dismissals.ts";
import { suggestedCode } from "../../../domain/findings/suggestion.ts";
import { likelyBase } from "../../../domain/pull/likely-base.ts";
import { whyUnreviewed } from "../../../domain/pull/policy.ts";
import { settingsSchema } from "../../../domain/settings.ts";

test.each([
  [{}, {}, "about to start"],
  [{}, { draft: true }, "marked as ready"],
  [{ trigger: "request" }, { draft: true }, "can ask for one"],
  [null, {}, "Reviews are off"],
  [{}, { state: "closed" }, "ended before"],
])("under the settings %j, the pull request %j is told %j", (settings, pull, advice) => {
  const facts = { state: "open", headSha: "a", revision: 1, baseRevision: 1, ...pull };
  expect(whyUnreviewed(settings && settingsSchema.parse(settings), facts, [])).toContain(advice);
});

test.each([
  [["main", "master"], "master", "master"],
  [["feature", "master"], "feature", "master"],
  [["feature", "main"], "master", "main"],
  [["feature", "production"], "production", "production"],
  [["feature"], undefined, ""],
])("of %j, with HEAD on %s, a pull request goes into %j", (branches, head, base) => {
  expect(likelyBase(branches, head)).toBe(base);
});

test("a later dismissal adds its reason once, or replaces its author's own", () => {
  const [ada, bob] = [
    { by: "ada", reason: "Meant" },
    { by: "bob", reason: "Known" },
  ];
  expect(withLaterDismissal([ada], bob)).toEqual([ada, bob]);
  expect(withLaterDismissal([{ ...ada, reason: null }, bob], ada)).toEqual([ada, bob]);
  expect(withLaterDismissal([ada, bob], bob)).toBeNull();
  expect(withLaterDismissal([ada], { ...ada, reason: null })).toBeNull();
});

test("a suggestion that cannot be applied by a click names its range", () => {
  expect(suggestedCode("x", { startLine: 10, line: 14 })).toContain("in place of lines 10 to 14:");
  expect(suggestedCode("x", { startLine: null, line: 14 })).toContain("Suggested code:");
});
