import { expect, test } from "@jest/globals";
import { reviewOutput, reviewResult } from "../../../cli/mcp/review-result.ts";
import { findReusable } from "../../../cli/mcp/review-session.ts";
import { completedCheck } from "../../../domain/check.ts";
import { NO_USAGE } from "../../../domain/spend/budget.ts";

const finding = (id: string, rest = {}) => {
  return { id, path: "a.js", line: 1, severity: "blocking", state: "open", title: "Title", body: "Body", ...rest };
};

function reviewOf({ conclusion = "success", error = null, findings = [], state = "read", skipped = [], ...rest }) {
  const report = {
    check: completedCheck(conclusion, "No findings", ""),
    findings,
    files: { reviewed: [], skipped },
    details: { coverage: [{ path: "a.js", state }], preMerge: [], notes: [] },
    run: { error, usage: NO_USAGE },
  };
  return { number: 1, base: "main", scope: "scope", key: "key", report, isOutdated: false, ...rest };
}

const resultOf = (review) => reviewOutput.parse(reviewResult(reviewOf(review), false));

test.each([
  [{}, "passed"],
  [{ findings: [finding("F1", { severity: "not_blocking" }), finding("F2", { state: "fixed" })] }, "passed"],
  [{ conclusion: "failure", findings: [finding("F1")], isOutdated: true }, "blocked"],
  [{ conclusion: "failure", findings: [finding("F1")], error: "1 file left unread" }, "incomplete"],
  [{ conclusion: "timed_out" }, "incomplete"],
  [{ isOutdated: true }, "outdated"],
  [{ state: "carried" }, "passed"],
  [{ state: "lock file" }, "nothing_reviewed"],
])("%j is %s", (review, status) => {
  expect(resultOf(review).status).toBe(status);
});

test("an incomplete review does not say that there are no findings", () => {
  expect(JSON.stringify(resultOf({ conclusion: "failure", error: "Out of time" }))).not.toContain("No findings");
});

test("many long findings stay small, with what blocks first and every id", () => {
  const long = { severity: "not_blocking", title: "t".repeat(1000), body: "b".repeat(50_000) };
  const findings = [...Array.from({ length: 199 }, (_, index) => finding(`F${index + 1}`, long)), finding("F200")];
  const result = resultOf({ conclusion: "failure", findings });
  expect(result.findings[0]).toMatchObject({ id: "F200", blocks: true });
  expect(new Set([...result.findings.map(({ id }) => id), ...result.more_findings]).size).toBe(200);
  expect(JSON.stringify(result).length).toBeLessThan(22_000);
});

test("a pass of some paths says that it is not one of the whole change", () => {
  expect(resultOf({ skipped: [{ path: "b.js", reason: "not selected" }] }).next).toContain("leave out 1 changed file");
});

test.each([
  ["the same request", [{}, { number: 2, scope: "other", key: "other" }], 1],
  ["a pass that a later review of its scope replaced", [{}, { number: 2, key: "with instructions" }], undefined],
  ["an outdated review, once the files are as they were", [{ isOutdated: true }], undefined],
])("what is given again for %s", (_, reviews, number) => {
  expect(findReusable(reviews.map(reviewOf), { scope: "scope", key: "key" })?.number).toBe(number);
});
