import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { parseConfig } from "../../../domain/config/parse.ts";
import { excluder, instructionsFor } from "../../../domain/config/paths.ts";
import { failedPreMerge, preMergeChecks, preMergeResults } from "../../../domain/config/pre-merge.ts";
import { configJsonSchema, DEFAULT_CONFIG } from "../../../domain/config/schema.ts";
import { readJudgements } from "../../../domain/summary/walkthrough.ts";
import { packageRoot } from "../../../infra/package-root.ts";

const doc = (name: string) => readFileSync(join(packageRoot, "docs", name), "utf8");
const [, EXAMPLE] = /```yaml\n(.*?)```/s.exec(doc("configuration.md"));
const read = (text: string) => parseConfig(".assay.yaml", text);
const { config } = read(EXAMPLE);

test("the published schema is current", () => {
  expect(JSON.parse(doc("assay.schema.json"))).toEqual(configJsonSchema());
});

test("the manual's example filters, instructs and checks", () => {
  expect(["vendor/a/b.go", "src/a.snap", "src/vendor.go"].map(excluder(config))).toEqual([true, true, false]);
  expect([["db/migrations/1.sql"], ["a.sql"]].map((paths) => instructionsFor(config, paths).length)).toEqual([1, 0]);
  expect(preMergeChecks(config).map(({ name, mode }) => `${name} ${mode}`)).toEqual([
    "Title error",
    "Changelog warning",
  ]);
});

test.each([
  ["a BOM", `\uFEFF${EXAMPLE}`],
  ["CRLF", EXAMPLE.replaceAll("\n", "\r\n")],
  ["CR", EXAMPLE.replaceAll("\n", "\r")],
  ["a document marker", `---\n${EXAMPLE}`],
  ["a closing marker", `---\n${EXAMPLE}---\n`],
  ["no last line break", EXAMPLE.trimEnd()],
  ["a tab after a colon", EXAMPLE.replaceAll("mode: ", "mode:\t")],
  ["no-break spaces", EXAMPLE.replaceAll(" ", "\u00a0")],
  ["a Markdown fence", `\`\`\`yaml\n${EXAMPLE}\`\`\`\n`],
  ["a capital letter in a choice", EXAMPLE.replace("error", "Error")],
  ["a key with no value", `${EXAMPLE}audit:\n`],
])("%s changes nothing", (_, text) => {
  expect(read(text)).toEqual({ config, problem: null });
});

test.each([
  ["app/(shop)/**", "app/(shop)/page.tsx"],
  ["app/[...slug]", "app/[...slug]/page.tsx"],
  ["app/\\(shop\\)", "app/(shop)/page.tsx"],
  ["**/*.{ts, tsx}", "app/page.tsx"],
  ["**/*.[ch]", "src/main.c"],
])("the filter %s keeps %s in review, and nothing else", (glob, path) => {
  const filtering = read(JSON.stringify({ path_filters: [glob] }));
  expect([path, "other/a.py"].map(excluder(filtering.config))).toEqual([false, true]);
});

test.each(["", "# Nothing yet\n"])("%j gives the defaults", (text) => {
  expect(read(text)).toEqual({ config: DEFAULT_CONFIG, problem: null });
});

test.each([
  ["language: de\npre_merge_checks:\n\ttitle: {}\n", "line 3: Tabs"],
  ["language: de\r\n\r\nmin_severity: high\r\n", "line 3: min_severity must be blocking or not_blocking"],
  ["path_filters:\n  - src/**\n  - !dist/**\n", "line 3: a value that starts with ! must be in quotes"],
  ["path_filters:\n  - src/**\n  - **/*.go\n", "line 3: a value that starts with * must be in quotes"],
  ["language: de\npath_instructions:\n  - path: a\n", "line 3: path_instructions.0.instructions must be text"],
  ["language: de\nlanguage: fr\n", "line 2: Map keys must be unique"],
  ["language: de\n---\nlanguage: fr\n", "line 2: a second document"],
  ["language: de\ncommand: sh review.sh\n", "line 2: command is not a setting"],
  ["language: de\ntokens_per_review: 50000000\n", "line 2: tokens_per_review is not a setting"],
  ["path_filters:\n  - “!dist/**”\n", "line 2: path_filters.0 must be in straight quotes"],
  ["path_filters:\n  - src\\**\n", "line 2: path_filters.0 must have / between folders"],
  ["- a\n", "line 1: the file"],
])("%j is reported with its line, and the defaults are used", (text, problem) => {
  expect(read(text)).toEqual({ config: DEFAULT_CONFIG, problem: expect.stringContaining(`.assay.yaml, ${problem}`) });
});

const BORROWED = `language: "en-US"
early_access: false
tone_instructions: ""
reviews:
  profile: chill
  auto_review: { enabled: true, drafts: false }
  path_filters: ["!**/*.min.js"]
  path_instructions:
    - path: "**/*.{ts,tsx}"
      instructions: |
        Check hooks.
      enabled: true
  pre_merge_checks:
    docstrings: { mode: error, threshold: 80 }
    title: { mode: warning, requirements: "", threshold: 1 }
  tools:
    eslint: { enabled: true }
chat:
  auto_reply: true
`;

test(".coderabbit.yaml gives its matching keys, and its mistakes under its own names", () => {
  expect(parseConfig(".coderabbit.yaml", BORROWED).config).toEqual({
    ...DEFAULT_CONFIG,
    language: "en-US",
    path_filters: ["!**/*.min.js"],
    path_instructions: [{ path: "**/*.{ts,tsx}", instructions: "Check hooks." }],
    pre_merge_checks: { title: { mode: "warning" }, custom_checks: [] },
  });
  expect(parseConfig(".coderabbit.yaml", BORROWED.replace("warning", "loud")).problem).toContain(
    "line 15: reviews.pre_merge_checks.title.mode must be",
  );
});

test.each([
  ["met", ["Has  tests"], [true], 0],
  ["not judged", ["Has tests"], [], 1],
  ["judged both ways", ["Has tests"], [true, false], 1],
  ["one of two namesakes, with one judgement", ["Has tests", "has tests"], [true], 2],
])("a check in error mode that is %s", (_, names, given, failures) => {
  const checks = names.map((name) => ({ name, mode: "error" as const, instructions: "" }));
  const judgements = given.map((passed) => ({ name: "has tests", passed, reason: "" }));
  expect(failedPreMerge(preMergeResults(checks, judgements))).toHaveLength(failures);
});

test("a judgement counts in quotes too, and an unclear one does not", () => {
  const checks = [true, "True", "false", "mostly", null].map((passed) => ({ name: "Title", passed }));
  expect(readJudgements({ checks }).map(({ passed }) => passed)).toEqual([true, true, false]);
});
