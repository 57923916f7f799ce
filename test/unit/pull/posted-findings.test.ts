import { randomBytes } from "node:crypto";
import { expect, test } from "@jest/globals";
import { failureText, summaryText, threadText } from "../../../cli/pull/comments.ts";
import { earlierReview } from "../../../cli/pull/earlier-findings.ts";
import { hiddenIn, hideFindings } from "../../../cli/pull/hidden-findings.ts";
import { completedCheck } from "../../../domain/check.ts";
import type { Finding } from "../../../domain/findings/types.ts";
import type { Report } from "../../../domain/report.ts";
import { NO_USAGE } from "../../../domain/spend/budget.ts";

const SHA = "a".repeat(40);
const findingsHiddenIn = (body: string) => hiddenIn(body).findings;
const thread = { id: "1", edit: async () => {} };
const noise = (length: number) =>
  randomBytes(length / 2)
    .toString("hex")
    .replace(/(.{9})./g, "$1 ");

const finding = (id: string, changes: Partial<Finding> = {}): Finding => ({
  id,
  state: "open",
  commentId: null,
  path: "größe.js",
  line: 1,
  startLine: null,
  side: "RIGHT",
  severity: "blocking",
  title: `Title of ${id}`,
  body: "Wrong.",
  suggestion: null,
  inline: true,
  excerpt: [{ kind: "added", oldLine: null, newLine: 1, text: "a --> b" }],
  ...changes,
});

const report: Report = {
  check: completedCheck("failure", "The agent failed", ""),
  summary: noise(8000),
  baseSha: SHA,
  reviewedSha: SHA,
  findings: [],
  files: { reviewed: [], skipped: [] },
  details: { walkthrough: { areas: [], diagram: null, effort: null }, preMerge: [], refuted: [], notes: [] },
  run: { number: 1, kind: "review", state: "ready", error: null, usage: NO_USAGE },
  transcript: [],
};

test("a thread gives back its finding, whatever the finding quotes", () => {
  const quoting = finding("F1", { suggestion: hideFindings(SHA, [finding("F9")]), isOpinion: true });
  expect(findingsHiddenIn(threadText(quoting, report, false).replaceAll("\n", "\r\n"))).toEqual([quoting]);
});

test("a block that is damaged, or that dismisses a finding, holds nothing", () => {
  expect(findingsHiddenIn(hideFindings(SHA, [finding("F1")]).replace(/:.{8}/, ":"))).toEqual([]);
  expect(findingsHiddenIn(hideFindings(SHA, [finding("F1", { state: "dismissed" })]))).toEqual([]);
});

test("the service's comments are left aside, and gaps and doubles in the ids are closed", () => {
  const comment = (key: string, id: string) => ({ key, body: hideFindings(SHA, [finding(id)]), thread });
  const summary = { ...comment("cli_summary", "F10"), thread: null };
  const earlier = earlierReview([summary, comment("summary", "F1"), comment("cli_F2", "F2"), comment("cli_F2", "F2")]);
  expect(earlier.findings.map(({ posted, finding }) => [posted.id, finding.id, finding.inline])).toEqual([
    ["F2", "F1", true],
    ["F2", "F2", true],
    ["F10", "F3", false],
  ]);
});

test("long findings, and many, still fit in a comment with their hidden block", () => {
  const long = threadText(finding("F1", { body: noise(100_000) }), report, false);
  const many = Array.from({ length: 300 }, (_, index) => finding(`F${index + 1}`, { inline: false, body: noise(600) }));
  for (const text of [long, summaryText({ ...report, details: report.details, findings: many }, SHA)]) {
    expect(text.length).toBeLessThanOrEqual(65_000);
    expect(findingsHiddenIn(text)[0]).toMatchObject({ id: "F1", title: "Title of F1" });
  }
});

test("a block that overflows keeps what blocks, before what is fixed or does not block", () => {
  const others = Array.from({ length: 300 }, (_, index) =>
    finding(`F${index + 1}`, { body: noise(600), ...(index % 2 ? { state: "fixed" } : { severity: "not_blocking" }) }),
  );
  const kept = findingsHiddenIn(hideFindings(SHA, [...others, finding("F301")]));
  expect(kept.length).toBeLessThan(150);
  expect(kept[0].id).toBe("F301");
  expect(kept.filter(({ state }) => state === "fixed")).toEqual([]);
});

test("a finding beside a long line that packs well is read back", () => {
  const excerpt = [{ ...finding("F1").excerpt[0], text: "a".repeat(3_000_000) }];
  expect(findingsHiddenIn(hideFindings(SHA, [finding("F1", { excerpt })]))).toHaveLength(1);
});

test("a fixed finding's block keeps none of its code, and no hash of a secret", () => {
  const fixed = finding("F1", { state: "fixed", mark: "hash", suggestion: "code" });
  expect(findingsHiddenIn(threadText(fixed, report, true))).toEqual([finding("F1", { state: "fixed", excerpt: [] })]);
});

test("the hidden block takes its room from a long finding's text, and not from its suggestion", () => {
  const suggestion = "const total = sum(prices);\n".repeat(200).trim();
  const text = threadText(finding("F1", { body: noise(70_000), suggestion }), report, false);
  expect(text.length).toBeLessThanOrEqual(65_000);
  expect(text.endsWith(`suggestion\n${suggestion}\n\`\`\``)).toBe(true);
});

test("the summary of a review that failed says so, and keeps what the last one held", () => {
  const inThread = { key: "cli_F1", body: hideFindings("b".repeat(40), [finding("F1")]), thread };
  const withSummary = (body: string) => earlierReview([{ key: "cli_summary", body, thread: null }, inThread]);
  const earlier = withSummary(hideFindings(SHA, [finding("F2", { inline: false })]));
  const text = failureText(report, earlier, "c".repeat(40));
  expect(text).toContain("**The agent failed**\n\nccccccc has not been reviewed.");
  expect(earlier).toMatchObject({ sha: SHA, findings: { length: 2 } });
  expect(withSummary(text)).toEqual(earlier);
});
