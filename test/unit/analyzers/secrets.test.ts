import { expect, test } from "@jest/globals";
import { readAnalysis } from "../../../domain/analyzers/read-analysis.ts";
import { redactor } from "../../../domain/analyzers/redactor.ts";
import { DEFAULT_CONFIG } from "../../../domain/config/schema.ts";
import { parseAnswer } from "../../../domain/findings/parse-answer.ts";
import { assembleReview } from "../../../domain/review/assemble.ts";
import { reconcile } from "../../../domain/review/reconcile.ts";
import { outcomeWithoutSecrets } from "../../../domain/review/without-secrets.ts";

const TOKEN = ["ghp", "wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx"].join("_");
const OTHER = ["ghp", "Qm3Zr8TtLx0VbN5cKd7YhJ2sWf9AeU4gPo6i"].join("_");
const ADDRESS = `${"postgres"}://app:Xk29fLq7Zr41Bn@orders-database.example.com/app`;
const redact = redactor([TOKEN, ADDRESS]);

test.each([
  [`TOKEN=${TOKEN};`, "TOKEN=[redacted];"],
  [`run curl ${TOKEN.slice(0, 30)}…`, "run curl [redacted]…"],
  [`it ends in ${TOKEN.slice(-12)}`, "it ends in [redacted]"],
  [`a/${TOKEN}/b/${TOKEN}/c`, "a/[redacted]/b/[redacted]/c"],
  ["the password Xk29fLq7Zr41Bn", "the password [redacted]"],
  [`ghp_ tokens, ${OTHER} and orders-database.example.com`, `ghp_ tokens, ${OTHER} and orders-database.example.com`],
])("%s is shown as %s", (text, shown) => {
  expect(redact(text)).toBe(shown);
});

test("a secret that one of our own limits has cut is not quoted", () => {
  const cutAt = (length: number) => `${"x".repeat(length - 35)} ${TOKEN}`;
  const findings = [
    { path: "a.js", line: 1, severity: "blocking", body: cutAt(100) },
    { path: "a.js", line: cutAt(60), severity: "blocking", title: "Malformed" },
  ];
  const parsed = parseAnswer(JSON.stringify({ findings, areas: [{ name: cutAt(80), change: cutAt(400) }] }));
  const stored = JSON.stringify(parsed.ok && outcomeWithoutSecrets({ answer: parsed.answer }, redact));
  expect(stored.match(/\[redacted\]…/g)).toHaveLength(4);
  expect(stored).not.toContain("ghp_");
});

test("a provider's error is redacted, and a patch is not", () => {
  expect(outcomeWithoutSecrets({ failure: { title: "Refused", message: `It said ${TOKEN}` } }, redact)).toEqual({
    failure: { title: "Refused", message: "It said [redacted]" },
  });
  expect(outcomeWithoutSecrets({ fix: { patch: TOKEN, summary: TOKEN } }, redact)).toEqual({
    fix: { patch: TOKEN, summary: "[redacted]" },
  });
});

/** A static review of a file that holds only this secret. */
function reviewOf(secret: string, problems = [], stored = {}) {
  const hunks = [{ oldStart: 0, oldCount: 0, newStart: 1, newCount: 1, lines: [`+${secret}`] }];
  const diffs = [{ path: "a.js", oldPath: null, status: "added" as const, notes: [], hunks }];
  const secrets = [{ passage: 0, rule: "github", start: 0, end: secret.length }];
  const reports = [
    { name: "secretlint", secrets, problems: [] },
    { name: "oxlint", secrets: [], problems },
  ];
  const analysis = { ...readAnalysis(JSON.stringify({ reports }), diffs), ...stored };
  const snapshot = {
    fingerprints: [],
    skipped: [],
    unchanged: [],
    diffs,
    groups: [],
    shortcut: null,
    config: DEFAULT_CONFIG,
    configProblem: null,
  } as never;
  const config = { runtime: "static", analyzers: true } as const;
  const assembled = assembleReview(snapshot, new Map([["analyze", { analysis }]]), config, analysis.secrets);
  return { ...assembled, judgements: null };
}

test("dismissing a made-up secret does not excuse the one that replaces it", async () => {
  const dismissed = (await reconcile([], reviewOf(TOKEN))).all.map((finding) => ({
    ...finding,
    state: "dismissed" as const,
  }));
  expect((await reconcile(dismissed, reviewOf(TOKEN))).added).toEqual([]);
  expect((await reconcile(dismissed, reviewOf(OTHER))).added).toMatchObject([{ id: "F2", severity: "blocking" }]);
});

test("a review says when oxlint could not run", () => {
  expect(reviewOf(TOKEN).notes).toEqual([]);
  expect(reviewOf(TOKEN, null).notes).toEqual([expect.stringContaining("oxlint could not run")]);
});

test("an analyzer that could not run does not fix its earlier findings", async () => {
  const { all } = await reconcile([], reviewOf(TOKEN, [{ path: "a.js", line: 1, rule: "no-x", message: "Wrong." }]));
  const fixedBy = async (problems) => (await reconcile(all, reviewOf(OTHER, problems))).fixed.map(({ title }) => title);
  expect(await fixedBy([])).toContain("oxlint: no-x");
  expect(await fixedBy(null)).not.toContain("oxlint: no-x");
});

test("a review says that oxlint could not run in an analysis that 0.1.0 stored", () => {
  const stored = { failed: undefined, isUnlinted: true };
  expect(reviewOf(TOKEN, [], stored).notes).toEqual([expect.stringContaining("oxlint could not run")]);
});

test("an analyzer's problem counts only on an added line", () => {
  const places = [
    ["a.js", 1],
    ["a.js", 2],
    ["b.js", 1],
  ];
  const problems = places.map(([path, line]) => ({ path, line, rule: "any name", message: "Wrong." }));
  expect(reviewOf(TOKEN, problems).answer.findings.slice(1)).toMatchObject([
    { path: "a.js", line: 1, severity: "not_blocking", title: "oxlint: any name" },
  ]);
});

test("a lint message that quotes a secret is redacted before it is escaped", () => {
  const secret = "made_up*credential_";
  const lints = [{ path: "a.js", rule: "no-dupe-keys", line: 1, message: `Duplicate key ${secret}` }];
  expect(reviewOf(secret, lints).answer.findings[1].body).toMatch(/^Duplicate key \W+redacted\W+$/);
});
