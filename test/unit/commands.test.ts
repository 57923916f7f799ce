import { expect, test } from "@jest/globals";
import { parseCommand } from "../../domain/commands/parse.ts";
import { fixEndingText } from "../../domain/commands/replies.ts";

const parse = (body: string) => parseCommand(body, ["assay", "acme-review[bot]"]);

test.each([
  ["@assay review", { name: "review", full: false }],
  ["Thanks!\r\n@Assay, Full  review please.", { name: "review", full: true }],
  ["@acme-review pause", { name: "pause" }],
  ["@acme-review[bot] generate tests", { name: "generate tests" }],
  ["@assay fix", { name: "fix", findings: [], inNewPull: false }],
  ["@assay fix f1, F12 and F1 in a new PR", { name: "fix", findings: ["F1", "F12"], inNewPull: true }],
  ["@assay dismiss f2: It is Safe", { name: "dismiss", finding: "F2", reason: "It is Safe" }],
  ["@assay dismiss F2", { name: "dismiss", finding: "F2", reason: "" }],
  ["@assay dismiss False alarm", { name: "dismiss", finding: null, reason: "False alarm" }],
  ["@assay override a\0b", { name: "override", reason: expect.not.stringContaining("\0") }],
  ["@assay fix is the wrong word", { name: "question", isAddressed: true }],
  ["I would not tell @assay fix", { name: "question", isAddressed: false }],
])("%j is read", (body, command) => {
  expect(parse(body)).toMatchObject(command);
});

test.each([
  "```\n@assay review\n```",
  "    @assay review",
  "> @assay review",
  "> You wrote:\n@assay review",
  "`@assay review`",
  "<!--\n\n@assay review\n\n-->",
  "@assay-two review",
  "@assay/team review",
  "me@assay review",
])("%j is no mention", (body) => {
  expect(parse(body)).toBeNull();
});

test("a fix that changed nothing says so, and one on the pull request's own branch needs no reply", () => {
  expect(fixEndingText({ failure: null, commitSha: null }, "task 2", undefined)).toMatch(/changed nothing.*task 2/);
  expect(fixEndingText({ failure: null, commitSha: "abc1234" }, "task 2", undefined)).toBeNull();
});
