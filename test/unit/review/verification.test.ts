import { expect, test } from "@jest/globals";
import { reconcile } from "../../../domain/review/reconcile.ts";
import { keyOfFinding, parseVerdicts } from "../../../domain/review/verification.ts";

const against = { id: "F1", holds: false, reason: "Guarded." };

test.each([
  ["a refutation", [against], [false]],
  ["a refutation with no reason", [{ ...against, reason: " " }], []],
  ["a verdict that is neither true nor false", [{ ...against, holds: null }], []],
  ["two verdicts that disagree", [against, { id: "F1", holds: true }], [true]],
])("%s", (_, verdicts, holds) => {
  expect(parseVerdicts(JSON.stringify({ verdicts })).map((verdict) => verdict.holds)).toEqual(holds);
});

test("a refutation drops only its own finding, however alike another begins", async () => {
  const place = { id: null, path: "a.js", line: 1, startLine: null, side: null, suggestion: null };
  const findings = ["one", "two"].map((end) => ({
    ...place,
    severity: "blocking" as const,
    title: "Wrong",
    body: `${"word ".repeat(60)}${end}`,
  }));
  const evidence = { answer: { summary: "", findings, fixed: [], malformed: [] }, diffs: [], isAnalyzed: () => false };
  const [first, second] = (await reconcile([], { ...evidence, judgements: null })).added;
  expect(await reconcile([], { ...evidence, judgements: [{ ...against, key: keyOfFinding(first) }] })).toMatchObject({
    refuted: [{ body: first.body, reason: "Guarded." }],
    added: [{ body: second.body, verified: false }],
  });
});
