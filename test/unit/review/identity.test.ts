import { describe, expect, test } from "@jest/globals";
import { parseAnswer } from "../../../domain/findings/parse-answer.ts";
import { reconcile } from "../../../domain/review/reconcile.ts";
import { isDuplicate } from "../../../domain/review/same-finding.ts";
import { answer } from "../../support/provider.ts";

const query = (table: string) => `  return db.query("select * from ${table} where name = " + name);`;
const LIST = ["function list(name) {", query("users"), "}"];
const FIND = ["", "function find(name) {", query("orders"), "}"];
const PADDING = Array(5).fill("// Queries");
const INJECTION = { title: "SQL injection in list()", body: "The name goes into the query unescaped.", line: 2 };

const candidate = (finding) => ({ path: "db.js", severity: "blocking", body: "It fails.", ...finding });

async function review(earlier, code: string[], findings, { fixed, unread } = {}) {
  const lines = code.map((line) => `+${line}`);
  const hunks = [{ oldStart: 0, oldCount: 0, newStart: 1, newCount: lines.length, lines }];
  const diffs = [{ path: "db.js", oldPath: null, status: "added", notes: [], hunks }];
  const parsed = parseAnswer(answer({ findings: findings.map(candidate), fixed })).answer;
  return (await reconcile(earlier, { answer: parsed, diffs, judgements: null, unread })).all;
}

const first = async (state: string) => (await review([], LIST, [INJECTION])).map((finding) => ({ ...finding, state }));

describe.each(["open", "dismissed"])("beside a finding that is %s", (state) => {
  test.each([
    [
      "the same fault in the next function",
      [...LIST, ...FIND],
      { ...INJECTION, title: "SQL injection in find()", line: 6 },
    ],
    ["the same words on another line", [...LIST, ...FIND], { ...INJECTION, line: 6 }],
    ["the same words on a line that took its number", [...FIND.slice(1), "", ...LIST], INJECTION],
    ["the same fault in its function's replacement", FIND.slice(1), { ...INJECTION, title: "SQL injection in find()" }],
    ["a remark on its line", LIST, { title: "Name is unclear", severity: "not_blocking", line: 2 }],
    [
      "a remark that is numbered as it is",
      LIST,
      { id: "F1", title: "list is unclear", severity: "not_blocking", line: 2 },
    ],
    ["another fault that is numbered as it is", LIST, { id: "F1", title: "Rows are unbounded", line: 2 }],
    ["another fault on its line", LIST, { title: "Missing access check in list()", line: 2 }],
    ["another fault with the same body", LIST, { ...INJECTION, title: "Password hashes are returned" }],
    [
      "a fault that mentions it",
      LIST,
      { title: "No limit", body: "Besides the SQL injection, all rows load.", line: 2 },
    ],
    ["its title, about another function", LIST, { ...INJECTION, title: "SQL injection", body: "See find()." }],
    ["another kind of injection", LIST, { title: "Log injection in list()", line: 2 }],
  ])("%s is new", async (_, code, finding) => {
    expect(await review(await first(state), code, [finding])).toMatchObject([
      { id: "F1", state, title: INJECTION.title, body: INJECTION.body },
      { id: "F2", state: "open", title: finding.title },
    ]);
  });

  test.each([
    ["the same words", LIST, INJECTION],
    ["other words", LIST, { title: "`list` is open to SQL injection through `name`", line: 2 }],
    ["other words, five lines down", [...PADDING, ...LIST], { title: "Unescaped name allows injection", line: 7 }],
    ["a range around it", LIST, { ...INJECTION, start_line: 1, line: 3 }],
    ["its line indented anew", LIST.map((line) => `\t${line}`), INJECTION],
  ])("%s is that finding", async (_, code, finding) => {
    expect(await review(await first(state), code, [finding])).toMatchObject([{ id: "F1", state }]);
  });
});

test("an edit to its line keeps an open finding, and ends a dismissal", async () => {
  const edited = LIST.with(1, query("admins"));
  expect(await review(await first("open"), edited, [INJECTION])).toMatchObject([{ id: "F1" }]);
  expect(await review(await first("dismissed"), edited, [INJECTION])).toMatchObject([
    { state: "dismissed" },
    { state: "open" },
  ]);
});

test("a dismissal does not cover a range that reaches into other code", async () => {
  const both = { title: "SQL injection in list() and find()", start_line: 2, line: 6 };
  expect(await review(await first("dismissed"), [...LIST, ...FIND], [both])).toMatchObject([
    { id: "F1" },
    { state: "open" },
  ]);
});

test.each([
  ["SQL injection", "list() trusts the name.", "find() trusts the name.", 2],
  ["Security issue", INJECTION.body, "Password hashes are returned.", 2],
  ["Security issue", INJECTION.body, "An unescaped name goes into it.", 1],
])("under one title, %j, the bodies %j and %j are %i", async (title, body, later, count) => {
  const earlier = await review([], LIST, [{ title, body, line: 2 }]);
  expect(await review(earlier, LIST, [{ title, body: later, line: 2 }])).toHaveLength(count);
});

test("a title that only points at the same code adds to an open finding, but not a dismissed one", async () => {
  const vague = { title: "Bug in list()", line: 2 };
  expect(await review(await first("open"), LIST, [vague])).toMatchObject([
    { id: "F1", title: INJECTION.title, body: `${INJECTION.body}\n\nIt fails.` },
  ]);
  expect(await review(await first("dismissed"), LIST, [vague])).toMatchObject([
    { state: "dismissed" },
    { state: "open" },
  ]);
});

test("with its id, an agent can reword a finding freely", async () => {
  const corrected = { id: "F1", title: "list() trusts its caller", line: 2 };
  expect(await review(await first("open"), LIST, [corrected])).toMatchObject([{ id: "F1", title: corrected.title }]);
});

test("a finding is not fixed on the word of an agent that did not finish its file", async () => {
  expect(await review(await first("open"), LIST, [], { fixed: ["F1"] })).toMatchObject([{ state: "fixed" }]);
  expect(await review(await first("open"), LIST, [], { fixed: ["F1"], unread: new Set(["db.js"]) })).toMatchObject([
    { state: "open" },
  ]);
});

test("two agents' findings are one only when they tell of one problem", () => {
  const isSame = (title: string) => isDuplicate(candidate(INJECTION), candidate({ ...INJECTION, title, line: 3 }));
  expect(["Possible SQL injection", "SQL injection in find()", "No limit in list()"].map(isSame)).toEqual([
    true,
    false,
    false,
  ]);
});
