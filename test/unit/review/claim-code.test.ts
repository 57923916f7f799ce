import { expect, test } from "@jest/globals";
import { withCode } from "../../../domain/prompts/claim-code.ts";

const texts = (count: number) => Array.from({ length: count }, (_, at) => `statement(${at + 1});`);
const fileOf = (hunks, status = "modified") => ({ path: "a.js", oldPath: null, status, notes: [], hunks });
const added = (lines: string[]) =>
  fileOf(
    [{ oldStart: 0, oldCount: 0, newStart: 1, newCount: lines.length, lines: lines.map((text) => `+${text}`) }],
    "added",
  );
const claim = (line: number, more = {}) => ({ path: "a.js", line, startLine: null, side: "RIGHT", ...more });
const rowsFor = (claims, diffs, sources = {}) =>
  withCode(claims, diffs, new Map(Object.entries(sources))).code.split("\n");

test.each([1, 2500, 5000])("a claim at line %d of a long hunk comes with the lines around it", (line) => {
  const rows = rowsFor([claim(line)], [added(texts(5000))]);
  for (const near of [Math.max(1, line - 100), line, Math.min(5000, line + 100)])
    expect(rows).toContain(`+${near}| statement(${near});`);
  expect(rows.join("\n").length).toBeLessThan(6100);
});

test("a range comes whole before its surroundings do", () => {
  expect(rowsFor([claim(1240, { startLine: 1000 })], [added(texts(5000))])).toEqual(
    expect.arrayContaining(["+1000| statement(1000);", "+1240| statement(1240);"]),
  );
});

test("claims that share lines get them once, and a break is marked", () => {
  const small = rowsFor([claim(1), claim(2), claim(0)], [added(texts(2))]);
  expect(small).toEqual(["=== a.js (added) ===", "@@", "+1| statement(1);", "+2| statement(2);"]);
  const rows = rowsFor([claim(1000), claim(1010), claim(4000)], [added(texts(5000))]);
  expect(rows.filter((row, at) => row === "@@" || rows.indexOf(row) !== at)).toEqual(["@@", "@@"]);
});

test("very long lines are cut, and do not crowd out the claim's own", () => {
  const long = "\u2028".repeat(50_000);
  const rows = rowsFor([claim(4)], [added([long, long, long, `own${long}`, long])]);
  expect(rows).toContainEqual(expect.stringMatching(/^\+4\| own/));
  expect(rows.join("\n").length).toBeLessThan(6100);
});

test("a claim outside the diff gets the file's own lines, by the numbers of its side", () => {
  const diff = fileOf([
    { oldStart: 2, oldCount: 2, newStart: 1, newCount: 0, lines: ["-gone", "-too"] },
    { oldStart: 5, oldCount: 0, newStart: 4, newCount: 1, lines: ["+new"] },
  ]);
  const sources = { "a.js": "one\r\ntwo\r\nthree\r\nnew\r\nfive\r\n", "b.js": "other" };
  const shown = (...claims) => rowsFor(claims, [diff], sources).slice(2);
  expect(shown(claim(3))).toEqual([" 2| two", " 3| three"]);
  expect(shown(claim(6, { side: "LEFT" }))).toEqual([" 5| five"]);
  expect(shown(claim(3, { side: "LEFT" }))).toEqual(["-2| gone", "-3| too"]);
  expect(shown(claim(1, { path: "b.js" }))).toEqual([" 1| other"]);
  expect(shown(claim(99))).toContain("+4| new");
});

test("a claim with no code to show is left out", () => {
  const claims = [claim(0, { path: "." }), claim(1, { path: "logo.png" }), claim(0)];
  expect(withCode(claims, [added(texts(1))], new Map()).claims).toEqual([claims[2]]);
  expect(withCode(claims, [fileOf([], "renamed")], new Map())).toEqual({ claims: [], code: "" });
});
