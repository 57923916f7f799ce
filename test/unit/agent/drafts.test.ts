import { expect, test } from "@jest/globals";
import { extractJson } from "../../../domain/findings/extract-json.ts";
import { parseAnswer } from "../../../domain/findings/parse-answer.ts";
import { parseVerdicts } from "../../../domain/review/verification.ts";
import {
  betterOf,
  finishedIn,
  finishedVerdicts,
  readDraft,
  withCoverage,
  withTriedProofs,
} from "../../../reviewer/agent/drafts.ts";
import { nonAnswerOf } from "../../../reviewer/agent/non-answer.ts";
import { answer } from "../../support/provider.ts";

const good = { path: "a.js", line: 1, severity: "blocking", title: "Bug", body: "Has ``` in it." };
const bad = { ...good, line: "?" };
const mild = { ...good, severity: "not_blocking" };
const whole = (...findings) => ({ text: answer({ findings }), cutOff: false });
const cut = (...findings) => ({ text: answer({ findings }).slice(0, -30), cutOff: true });
const prose = (text) => ({ text, cutOff: false });

test.each([
  ["a mended finding is taken", whole(good, bad), whole(good, good), [2, 0]],
  ["a dropped finding stays lost", whole(good, bad), whole(good), [1, 1]],
  ["a partial repair keeps the rest as lost", whole(bad, bad), whole(good), [1, 1]],
  ["a repair cannot soften a blocking finding", whole(good, bad), whole(mild, mild), [1, 1]],
  ["an unreadable repair is ignored", whole(good, bad), prose("Sorry."), [1, 1]],
  ["a cut-off answer can be given again", cut(good, good), whole(good, good), [2, 0]],
  ["a cut-off answer cannot become a clean one", cut(good, good), whole(), [0, 2]],
  ["a finding that had barely begun counts", prose('{"findings": [{"pa'), whole(), [0, 1]],
  ["a readable answer that was cut off is not whole", { ...whole(), cutOff: true }, null, [0, 1]],
  ["prose can become a clean answer", prose("I found nothing."), whole(), [0, 0]],
  ["two unreadable answers stay unreadable", prose(""), prose("Fine."), null],
])("%s", (_, first, repair, keptAndLost) => {
  const parsed = parseAnswer(betterOf(readDraft(first), repair && readDraft(repair)));
  expect(parsed.ok ? [parsed.answer.findings.length, parsed.answer.malformed.length] : null).toEqual(keptAndLost);
});

const fence = (value) => `\`\`\`json\n${JSON.stringify(value)}\n\`\`\``;

test.each([
  [fence({ findings: [] }), null],
  [fence({ findings: [], finished: ["a.js", 7] }), ["a.js"]],
  [fence({ findings: [], finished: "a.js" }), ["a.js"]],
  [fence({ findings: [], finished: null }), null],
  [fence({ findings: [], finished: true }), null],
  [fence({ findings: [], finished: false }), []],
  [fence({ findings: [{ ...good, body: '"finished": ["a.js"]' }] }), null],
  ['{"finished": ["app/[id].js", "b.js",], "findings": [{"pa', ["app/[id].js", "b.js"]],
  ['{"findings": [{"path": "a.js"}], "finished": ["a.js", "b', []],
])("what %s says was finished", (text, expected) => {
  expect(finishedIn(text)).toEqual(expected);
  if (text.startsWith("```")) expect(parseAnswer(text).answer.finished ?? null).toEqual(expected);
});

test.each([
  ["a repair cannot add a file", { finished: ["a", "b"] }, ["a"], false, { finished: ["a"] }],
  ["a repair cannot drop the list", {}, ["a"], false, { finished: ["a"] }],
  ["a repair can take a file back", { finished: [] }, ["a"], false, { finished: [] }],
  ["a model cannot excuse itself", { diff_only: true }, [], false, { finished: [] }],
  ["a review from the diff alone says so", {}, null, true, { diff_only: true }],
  ["and keeps its own doubts", { finished: ["a"] }, null, true, { diff_only: true, finished: ["a"] }],
])("%s", (_, fields, finished, diffOnly, expected) => {
  const printed = withCoverage(fence({ findings: [good], ...fields }), finished, diffOnly);
  expect(extractJson(printed).value).toEqual({ findings: [good], ...expected });
});

test("a verifier that is cut short judges only the claims that it finished", () => {
  const verdicts = ["F1", "F2", "F3"].map((id) => ({ id, holds: id === "F3", reason: "Seen." }));
  const kept = (fields) => extractJson(finishedVerdicts(fence({ verdicts, ...fields })), "verdicts").value.verdicts;
  expect([kept({ finished: ["f2"] }), kept({})]).toEqual([[verdicts[1]], []]);
});

test("a verdict keeps its own proof through a wrap-up, and gets the tried one if its own is missing or unusable", () => {
  const [own, tried] = ["own", "tried"].map((command) => ({ files: { "a.js": "1" }, command, expect: "no" }));
  const unusable = { ...own, files: { "../a.js": "1" } };
  const verdicts = [own, null, unusable, unusable].map((proof, at) => ({ id: `F${at + 1}`, holds: true, proof }));
  const text = finishedVerdicts(fence({ verdicts, finished: verdicts.map(({ id }) => id) }));
  const printed = withTriedProofs(text, new Map(["F1", "F2", "F3"].map((id) => [id, tried])));
  expect(parseVerdicts(printed).map(({ proof }) => proof.problem ?? proof)).toEqual([
    own,
    tried,
    tried,
    expect.stringContaining("not a plain path"),
  ]);
});

test.each([
  "<function=read_file>\n<parameter=path>a.js</parameter>\n</function>",
  'Let me look.<tool_call>\n{"name": "read_file", "arguments": {"path": "a.js"}}\n</tool_call>',
  "<tool_call>read_file\n<arg_key>path</arg_key>",
  '[TOOL_CALLS]read_file[ARGS]{"path": "a.js"}',
  '{"name": "run", "parameters": {"command": "ls"}}',
  '```json\n{"tool": "search", "args": {"pattern": "a"}}\n```',
  '<function_calls>\n<invoke name="read_file">',
  '<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>read_file<｜tool▁sep｜>{"path": "a.js"}',
  '<|channel|>commentary to=functions.read_file <|message|>{"path": "a.js"}',
  '[read_file(path="a.js")]',
])("%j is a call that never ran, in any job and beside an answer too", (written) => {
  for (const job of ["review", "verify", "fix", "answer"]) {
    for (const text of [written, `${written}\n${answer()}`]) {
      expect(nonAnswerOf(job, prose(text))).toEqual({ problem: expect.stringContaining("as text"), isProse: false });
    }
  }
});

test.each([
  ["prose", prose("Do not merge this."), true],
  ["JSON of some other kind", prose('{"path": "a.js"}'), true],
  ["an empty draft that the cap ended", { ...whole(), cutOff: true }, true],
  ["a clean answer", whole(), false],
  ["findings that were cut off", cut(good), false],
  ["a finding that quotes a call", whole({ ...good, body: 'Parses <tool_call>{"name": "a"} wrongly.' }), false],
  ["prose that quotes a call", prose(`It parses \`<function=run>\` well.\n${answer()}`), false],
])("whether %s is no answer", (_, reply, expected) => {
  expect(nonAnswerOf("review", reply) !== null).toBe(expected);
});
