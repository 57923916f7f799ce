import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { visit } from "unist-util-visit";
import { agentPrompt } from "../../../domain/findings/agent-prompt.ts";
import { capInline } from "../../../domain/findings/place.ts";
import { renderComment } from "../../../domain/findings/render.ts";
import { reviewBody } from "../../../domain/review/review-body.ts";
import { MAX_BODY, verdictCheck } from "../../../domain/review/summary-and-check.ts";
import { summaryComment } from "../../../domain/review/summary-comment.ts";
import { NO_USAGE } from "../../../domain/spend/budget.ts";
import { placed, proved } from "../findings/sample.ts";
import { hazards, hostileText, parse } from "../markdown/inert.ts";

const FOLD_TAGS = /^(<details>\n<summary>[\w ,]+<\/summary>|<\/details>)$/;

function statusOf(findings, result = {}) {
  const empty = { reviewed: [], skipped: [], unchanged: 0, preMerge: [], related: [], notes: [], leftToday: null };
  const walkthrough = { areas: [], diagram: null, effort: null };
  const status = { sha: "a".repeat(40), summary: "", gap: null, usage: NO_USAGE, url: null };
  return { ...status, findings, result: { ...empty, walkthrough, ...result } };
}
const bodyOf = (status) => reviewBody(status, { added: status.findings, fixed: [] });

function expectWholeFolds(markdown) {
  const tags = [];
  visit(parse(markdown), "html", ({ value }) => void tags.push(value));
  expect(tags.filter((tag) => !FOLD_TAGS.test(tag))).toEqual([]);
  expect(tags.map((tag) => tag[1]).join("")).toMatch(/^(d\/)*$/);
  expect(markdown.length).toBeLessThanOrEqual(MAX_BODY);
}

test("whatever a proof or a log holds stays text", () => {
  const staysText = fc.property(hostileText, hostileText, (text, name) => {
    const files = { [`${name}.suggestion`]: text };
    const finding = proved({ files, command: text, output: text, reason: name, expect: name, preparation: [text] });
    const head = { end: "exited", code: 1, output: text };
    const environment = { setup: text, problem: { reason: name, log: text }, checks: [{ name, command: text, head }] };
    for (const markdown of [renderComment(finding, null), bodyOf(statusOf([], { environment }))]) {
      expect(hazards(markdown).filter((hazard) => hazard !== "html")).toEqual([]);
      expectWholeFolds(markdown);
    }
  });
  fc.assert(staysText, { seed: 11, numRuns: Number(process.env.FUZZ_RUNS ?? 25) });
});

test.each([
  ["the largest ordinary proof whole", "x".repeat(20_000), "Run the proof yourself"],
  ["a proof without its script", "'".repeat(20_000), "The script that runs it is too long"],
  ["only word of a proof", "\x01".repeat(20_000), "The proof is too long"],
])("a comment has room for %s, and keeps its suggestion", (_, text, shown) => {
  const fields = { body: "It is wrong. ".repeat(6000), suggestion: "x" };
  const comment = renderComment(proved({ files: { a: text }, output: "y".repeat(6000) }, fields), null);
  expect(comment).toContain(shown);
  expect(comment).toMatch(/^🔴 Blocking · F1 · 🧪 reproduced · .*It is wrong.*```suggestion\nx\n```$/s);
  expectWholeFolds(comment);
});

test("in a review's body, proofs crowd out no finding", () => {
  const findings = ["F1", "F2", "F3", "F4"].map((id) =>
    proved({ files: { a: "x".repeat(20_000) } }, { id, inline: false }),
  );
  const body = bodyOf(statusOf(findings));
  expect(body).toMatch(/F1 · .*Run the proof yourself.*F4 · .*too long to post.*Reviewed aaaaaaa\.$/s);
  expectWholeFolds(body);
});

test("a reproduced finding is among those that stay inline", () => {
  const findings = [...Array.from({ length: 25 }, () => placed()), proved()];
  expect(
    capInline(findings)
      .map(({ inline }) => inline)
      .slice(-2),
  ).toEqual([false, true]);
});

test("the check, the review and the summary say why a blocking finding does not block", () => {
  const findings = [{ ...placed(), isOpinion: true }];
  for (const show of [(status) => verdictCheck(status).output.summary, bodyOf, summaryComment]) {
    expect(show(statusOf(findings, { blockOn: "reproduced" }))).toContain("F1 does not fail the check");
    expect(show(statusOf(findings))).not.toContain("not fail");
  }
});

test("the summary lists reproduced findings first, and tells a new failure from an old one", () => {
  const exited = (code) => ({ end: "exited", code, output: `log ${code}` });
  const check = (name, head, base) => ({ name, command: "make", head: exited(head), base: exited(base) });
  const environment = { setup: null, problem: null, checks: [check("new", 1, 0), check("old", 2, 2)] };
  expect(summaryComment(statusOf([placed(), proved({}, { id: "F2" })], { environment }))).toMatch(
    /F2 · 🧪 reproduced.*F1 · .*❌ new.*merge base it passed.*⚠️ old.*<details>.*log 1.*log 2.*<\/details>/s,
  );
});

test("a coding agent is given a reproduced finding's proof, and no other", () => {
  expect(agentPrompt([proved()])).toMatch(/A model wrote.*"proof\.js":\ncheck\(add.*node proof\.js$/s);
  expect(agentPrompt([proved({ status: "not_reproduced" })])).not.toContain("proof.js");
});
