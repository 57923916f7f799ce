import assert from "node:assert/strict";
import { setImmediate } from "node:timers/promises";
import { redactor } from "../../domain/analyzers/redactor.ts";
import { parseConfig } from "../../domain/config/parse.ts";
import { exclusionMatcher } from "../../domain/config/paths.ts";
import { parseAnswer } from "../../domain/findings/parse-answer.ts";
import { renderComment } from "../../domain/findings/render.ts";
import { cleanMarkdown } from "../../domain/markdown/clean.ts";
import { reconcile } from "../../domain/review/reconcile.ts";
import { reviewBody } from "../../domain/review/review-body.ts";
import { outcomeWithoutSecrets } from "../../domain/review/without-secrets.ts";
import { sizeRows } from "./size.ts";

const listOf = (length: number, item) => Array.from({ length }, (_, index) => item(index));

const GLOBS = [
  "!**/*-*-*-*-*-*-*-*-*-*.snap",
  `!**/${"{*-,*b-}".repeat(10)}*.snap`,
  "!**/+(*(a|b|ab)|-|*-).snap",
  "!**/*-!(x*)-!(y*)-*.snap",
];

/** A file must be read, or refused for its length. */
const configJob = (textOf: (count: number) => string) => (scale: number) => {
  const text = `path_filters: ["!vendor/**"]\n${textOf(2000 * scale)}`;
  return () => {
    const parsed = parseConfig(".assay.yaml", text);
    if ("problem" in parsed) assert.match(parsed.problem, /has over 20,000/);
    else assert.deepEqual(parsed.config.path_filters, ["!vendor/**"]);
  };
};

/** All are on one line and have code in them, so that none is quick to clean or to tell from the others. */
function answerOf(count: number, characters: number): string {
  const sentence = (index: number) => `The call \`rows${index}[0].total()\` fails when the list of orders is empty. `;
  const findings = listOf(count, (index: number) => ({
    path: "pay.js",
    line: 2,
    severity: "blocking",
    title: `Unchecked index in total${index}()`,
    body: `${sentence(index).repeat(3)}\n\n`.repeat(characters / 200).slice(0, characters),
  }));
  return `\`\`\`json\n${JSON.stringify({ summary: "Reviewed.", findings })}\n\`\`\``;
}

/** From an agent's last message to the review's text. It yields where the service waits for its database. */
async function review(earlier, message: string, padding: number) {
  const lines = [...listOf(padding, () => "+// Totals"), ...listOf(2000, (index: number) => `+pay(${index});`)];
  const hunks = [{ oldStart: 0, oldCount: 0, newStart: 1, newCount: lines.length, lines }];
  const diffs = [{ path: "pay.js", oldPath: null, status: "added", notes: [], hunks }];
  const parsed = parseAnswer(message);
  const { answer } = outcomeWithoutSecrets({ answer: parsed.answer }, redactor(["a-made-up-secret-0123456789"]));
  await setImmediate();
  const findings = await reconcile(earlier, { answer, diffs, judgements: null, isAnalyzed: () => true });
  await setImmediate();
  const result = { notes: [], preMerge: [], skipped: [], coverage: [] };
  reviewBody({ summary: "", gap: null, url: null, result, findings: findings.all, sha: "abc", payer: null }, findings);
  for (const finding of findings.added.filter(({ inline }) => inline)) renderComment(finding, null);
  return findings;
}

export const textSizeBenchmarks = [
  ...sizeRows("glob", "four globs of many wildcards on a name of 1,500 characters", (scale) => {
    const name = `docs/${"ab-".repeat(50 * scale)}`;
    return () =>
      assert.deepEqual([`${name}.md`, `${name}.snap`].map(exclusionMatcher({ path_filters: GLOBS })), [false, true]);
  }),
  ...sizeRows(
    "yaml_aliases",
    "an .assay.yaml of 20,000 aliases",
    configJob((count) => `a: &a x\nb: [${"*a,".repeat(count)}]`),
  ),
  ...sizeRows(
    "yaml_keys",
    "an .assay.yaml of 20,000 keys",
    configJob((count) => listOf(count, (index: number) => `key${index}: 1`).join("\n")),
  ),
  ...sizeRows(
    "yaml_allowed",
    "an .assay.yaml of 4,000 keys with an alias each, which is within the limit",
    configJob((count) => `a: &a x\n${listOf(count / 5, (index: number) => `key${index}: *a`).join("\n")}`),
  ),
  ...sizeRows("findings", "500 findings of 600 characters, reported again", async (scale) => {
    const message = answerOf(50 * scale, 600);
    const { all } = await review([], message, 0);
    const again = message.replaceAll('"line":2', '"line":7');
    return async () => assert.equal((await review(all, again, 5)).all.length, 50 * scale);
  }),
  ...sizeRows("answer", "an answer of 75 findings of 195 KB", (scale) => {
    const message = answerOf(75, 19_500 * scale);
    return async () => assert.equal((await review([], message, 0)).added.length, 75);
  }),
  ...sizeRows("markdown", "cleaning 5,000 quotes, underlined headings and nested brackets", (scale) => {
    const count = 500 * scale;
    const texts = [
      "> a\n\n".repeat(count),
      "a\n=\n\n".repeat(count),
      "[".repeat(300) + "a ".repeat(count) + "]".repeat(300),
    ];
    return async () => {
      for (const text of texts) {
        assert.ok(cleanMarkdown(`${text} @all`) !== `${text} @all`);
        await setImmediate();
      }
    };
  }),
];
