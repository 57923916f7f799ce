import { expect, test } from "@jest/globals";
import { completedCheck } from "../../../domain/check.ts";
import { combineChecks } from "../../../domain/pull/shared-head.ts";

const red = { check: completedCheck("failure", "1 blocking", "") };
const green = { check: completedCheck("success", "No findings", "") };
const overridden = { ...red, override: { by: "ada", reason: "Urgent" } };
const closed = { isLive: false };

const combine = (...rows) =>
  combineChecks(
    rows.map((row, index) => ({ number: index + 1, check: null, isLive: true, ...row })),
    "gate",
  )?.check;

test.each([
  ["alone", [overridden], "success", "Overridden by ada"],
  ["beside a failure", [overridden, red], "failure", "1 blocking (in #2)"],
  ["beside a pass", [overridden, green], "success", "Overridden by ada (in #1)"],
  ["beside a draft", [overridden, { isDraft: true }], "success", "Overridden by ada (in #1)"],
  ["closed, beside a failure", [{ ...overridden, ...closed }, red], "failure", "1 blocking"],
  ["closed, beside one with no review", [{ ...overridden, ...closed }, {}], null, "Waiting for a review of #2"],
])("an override %s", (_, rows, conclusion, title) => {
  expect(combine(...rows)).toMatchObject({ conclusion, output: { title } });
});

test("a check names its pull request even once the other is closed", () => {
  expect(combine({ ...red, ...closed }, green).output.summary).toContain("the check of #2");
  expect(combine(green)).toEqual(green.check);
  expect(combine({}, { isDraft: true })).toBeUndefined();
});
