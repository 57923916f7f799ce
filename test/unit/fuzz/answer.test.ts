import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { readCandidate } from "../../../domain/findings/candidate.ts";
import { readDiagram } from "../../../domain/findings/diagram.ts";
import { extractJson } from "../../../domain/findings/extract-json.ts";
import { parseAnswer } from "../../../domain/findings/parse-answer.ts";
import { withoutThinking } from "../../../domain/findings/thinking.ts";
import { readClosingReport } from "../../../domain/fix/closing-report.ts";
import { parseVerdicts } from "../../../domain/review/verification.ts";
import { always, oneOf, textOf } from "./always.ts";

const MARKS = [
  ..."{}[]\":,\\`' \n\0\ud800x",
  "```json\n",
  "```",
  "<think>",
  "</think>",
  '"findings":',
  '{"findings":[]}',
];
const junk = textOf(MARKS);
const fenced = (value) => `\`\`\`json\n${JSON.stringify(value)}\n\`\`\``;
const word = textOf([..."0159-,.:/\\ L#\0", "..", "to", "a.js", "/repo/", "nit", "LEFT", "F1", "true"], 5);
const KEYS = "path line start_line end_line start end location title body severity side suggestion id toString".split(
  " ",
);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    word,
    oneOf(null, true, 0, 3, -1, 1.5, 1e21),
    fc.array(tie("value"), { maxLength: 2 }),
    fc.dictionary(oneOf(...KEYS), tie("value"), { maxKeys: 2 }),
  ),
}));
const entry = fc.dictionary(oneOf(...KEYS), value).map((fields) => ({ path: "a.js", title: "Wrong", ...fields }));
const findings = fc.array(fc.record({ path: oneOf("a.js"), title: oneOf("Wrong"), body: junk }), { minLength: 1 });

test("valid JSON comes out as it went in, whatever its strings hold", () => {
  always(findings, oneOf(1, 300), (list, copies) => {
    const answer = { summary: list[0].body.repeat(copies), findings: list };
    expect(extractJson(`Done.\n${fenced(answer)}`)).toEqual({ ok: true, value: answer });
  });
});

test("an answer that is cut off anywhere has all its findings or is unusable", () => {
  always(findings, fc.nat(), (list, cut) => {
    const text = fenced({ findings: list.map((each) => ({ ...each, body: each.body.replace(/think/g, "") })) });
    const parsed = parseAnswer(text.slice(0, cut % text.length));
    expect(parsed.ok ? parsed.answer.findings.length : list.length).toBe(list.length);
  });
});

test("any text is an answer that names its findings, or has a problem", () => {
  always(junk, (text) => {
    const parsed = parseAnswer(text);
    expect(parsed.ok ? text : parsed.problem).toMatch(parsed.ok ? /"findings"/ : /^The .*\.$/);
    expect(parseVerdicts(text)).toBeNull();
    expect(readClosingReport(text, [{ id: "C1" }]).addressed).toEqual([]);
  });
});

test("each entry of an answer becomes a finding or is named as malformed", () => {
  always(fc.array(fc.oneof(entry, value)), value, (entries, other) => {
    const rest = { summary: other, fixed: other, finished: other, areas: [other], effort: other, checks: [other] };
    const { answer } = parseAnswer(fenced({ ...rest, findings: entries }));
    expect(answer.findings.length + answer.malformed.length).toBe(entries.length);
  });
});

test("a finding has a path inside the repository, and a line that can be stored", () => {
  always(entry, (given) => {
    const read = readCandidate(given);
    if (typeof read === "string") return void expect(read).toMatch(/^it/);
    expect(read.path).not.toMatch(/^\/|(^|\/)\.\.(\/|$)|\0/);
    expect([read.line, read.startLine ?? 0].map((line) => line === (line | 0) && line >= 0)).toEqual([true, true]);
  });
});

test("no verdict both upholds and refutes a claim, and a refutation has a reason", () => {
  const verdict = fc.record({
    id: oneOf("F1", "f1", "F2", 1),
    holds: oneOf(true, false, "false", null),
    reason: value,
  });
  always(fc.array(verdict), (given) => {
    const verdicts = parseVerdicts(fenced({ verdicts: given }));
    for (const { id, reason } of verdicts.filter(({ holds }) => !holds))
      expect([reason === "", verdicts.some((other) => other.id === id && other.holds)]).toEqual([false, false]);
  });
});

test("what follows the thinking is the answer, and is an end of the text", () => {
  always(junk, (text) => {
    expect(text.endsWith(withoutThinking(text))).toBe(true);
    expect(withoutThinking(`<think>${text}\n\n</think>\nIt fails.`)).toBe("It fails.");
  });
});

test("a diagram that is let through holds no markup, and is let through again", () => {
  const rows = textOf(
    ["\nA->>B: ", "\nloop x", "\nend", "\nalt x", "\nelse", "\nnote over A: ", "x", "x", "<b>", ";", "%%"],
    4,
  );
  always(rows, (text) => {
    const diagram = readDiagram(`sequenceDiagram\nA->>B: x${text}`);
    expect(diagram ?? "").not.toMatch(/[<;%]/);
    expect(readDiagram(diagram ?? "")).toBe(diagram);
  });
});

test.each([
  ["values", `{"findings": [], "fixed": [${"1,".repeat(300_000)}1]}`],
  ["brackets", `{"findings": ${"[".repeat(300_000)}`],
  ["objects in prose", `${'{"a":1}'.repeat(100_000)} {"findings": []}`],
  ["raw line breaks", `{"findings": [], "summary": "${"\n".repeat(300_000)}"}`],
  ["thinking", `${"</think>".repeat(200_000)}{"findings": []}`],
])("an answer with a flood of %s is unusable, and no pass", (_, text) => {
  expect(parseAnswer(text)).toEqual({ ok: false, problem: expect.stringContaining("too long") });
});

test("75 findings of 195 KB are all read, each with an even share of its text", () => {
  const finding = { path: "a.js", title: "Wrong", body: "It is wrong. ".repeat(15_000) };
  const { answer } = parseAnswer(fenced({ findings: Array(75).fill(finding) }));
  expect(answer.findings.map(({ body }) => body.length)).toEqual(Array(75).fill(26_666));
});

test("a folder that is listed as finished stays a folder", () => {
  const { answer } = parseAnswer(fenced({ findings: [], finished: ["./vendor/", "./", "/repo/a.js"] }));
  expect(answer.finished).toEqual(["vendor/", "./", "a.js"]);
});
