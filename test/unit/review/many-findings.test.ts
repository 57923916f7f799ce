import { expect, test } from "@jest/globals";
import { reconcile } from "../../../domain/review/reconcile.ts";
import { withoutDuplicates } from "../../../domain/review/same-finding.ts";

const findingsOf = (count: number, fields) =>
  Array.from({ length: count }, (_, index) => ({
    ...{ id: null, path: "a.js", line: 1, startLine: null, side: null, severity: "blocking", suggestion: null },
    ...{ title: `Unchecked index in total${index}()`, body: "It fails." },
    ...fields(index),
  }));

function review(earlier, findings, padding = 0, codeOf = (index: number) => [`+pay(${index});`]) {
  const lines = [
    ...Array(padding).fill("+// Totals"),
    ...Array.from({ length: 500 }, (_, index) => codeOf(index)).flat(),
  ];
  const hunks = [{ oldStart: 0, oldCount: 0, newStart: 1, newCount: lines.length, lines }];
  const diffs = [{ path: "a.js", oldPath: null, status: "added", notes: [], hunks }];
  return reconcile(earlier, { answer: { findings, fixed: [] }, diffs, judgements: null });
}

test.each([
  ["on one line", () => 1, {}],
  ["on a line each, in the same words", (index: number) => index + 1, { title: "Unchecked index" }],
])("500 findings %s are each known again after a push that moves them", async (_, lineOf, words) => {
  const reported = (shift: number) => findingsOf(500, (index: number) => ({ ...words, line: lineOf(index) + shift }));
  const { all } = await review([], reported(0));
  const again = await review(all, reported(90).reverse(), 90);
  expect(again.all.map(({ id, title, line }) => [id, title, line])).toEqual(
    all.map(({ id, title, line }) => [id, title, line + 90]),
  );
});

test("findings on a line that the file repeats 500 times stay dismissed, however far a push moves them", async () => {
  const codeOf = (index: number) => [`+function total${index}() {`, "+  return rows[0];", "+}"];
  const reported = (shift: number) => findingsOf(500, (index: number) => ({ line: 3 * index + 2 + shift }));
  const { all } = await review([], reported(0), 0, codeOf);
  const dismissed = all.map((finding) => ({ ...finding, state: "dismissed" }));
  const again = await review(dismissed, reported(900), 900, codeOf);
  expect(again.all.map(({ line, state }) => [line, state])).toEqual(all.map(({ line }) => [line + 900, "dismissed"]));
});

test("an answer's long findings are all kept, each with an even share of its text", async () => {
  const { added } = await review(
    [],
    findingsOf(75, () => ({ body: "It is wrong. ".repeat(15_000) })),
  );
  expect(added).toHaveLength(75);
  for (const { body } of added) expect([body.length, body.slice(-13)]).toEqual([26_666, "… (cut short)"]);
});

test("two agents that crowd one line agree on each finding, and the higher severity is kept", () => {
  const lists = ["not_blocking", "blocking"].map((severity) => findingsOf(200, () => ({ severity })));
  expect(withoutDuplicates(lists)).toEqual(lists[1]);
});
