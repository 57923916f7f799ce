import { expect, test } from "@jest/globals";
import { withStaged } from "../../cli/local/staged-report.ts";
import { completedCheck } from "../../domain/check.ts";
import { fileLists } from "../../domain/review/coverage.ts";

const NIT = { id: "F1", path: "a", line: 1, severity: "not_blocking", title: "Name", body: "", state: "open" };
const BUG = { ...NIT, severity: "blocking", title: "Bug" };
const FAILED_CHECK = { name: "Tests", mode: "error", passed: false, reason: "None" };

function report(conclusion, states, { findings = [], error = null, preMerge = [] } = {}) {
  const coverage = Object.entries(states ?? {}).map(([path, state]) => ({ path, state, fingerprint: path }));
  return {
    check: completedCheck(conclusion, "Title", ""),
    findings,
    files: fileLists(coverage),
    details: states ? { coverage, preMerge } : undefined,
    run: { error },
  };
}

const workTree = report("success", { a: "read", b: "read" }, { findings: [NIT] });

test.each([
  ["success", /^0 blocking, 1 not/, report("success", { a: "read" }, { findings: [NIT] })],
  ["failure", /^1 blocking, 1 not/, report("failure", { a: "read" }, { findings: [BUG] })],
  ["failure", /1 pre-merge check failed/, report("failure", { a: "read" }, { preMerge: [FAILED_CHECK] })],
  ["failure", /staged is incomplete/, report("failure", { a: "not reviewed" }, { error: "Unread." })],
  ["failure", /staged is incomplete/, report("cancelled", null)],
])("after a work tree that passed, the index gives %s: %s", (conclusion, title, staged) => {
  expect(withStaged(workTree, staged, ["a"])).toMatchObject({
    check: { conclusion, output: { title: expect.stringMatching(title) } },
  });
});

test("a file whose staged version went unread is not listed as reviewed", () => {
  const staged = report("failure", { a: "too large" }, { error: "Unread." });
  expect(withStaged(workTree, staged, ["a"]).files).toEqual({
    reviewed: ["b"],
    skipped: [{ path: "a", reason: "too large" }],
  });
});
