import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { h } from "preact";
import { renderToString } from "preact-render-to-string";
import { Markdown, MarkdownBudget } from "../../../api/web/parts/markdown.tsx";
import { parseCommand } from "../../../domain/commands/parse.ts";
import { cleanMarkdown } from "../../../domain/markdown/clean.ts";
import { fitMarkdown } from "../../../domain/markdown/fit.ts";
import { parseMarkdown } from "../../../domain/markdown/parse.ts";
import { codeBlock } from "../../../domain/markdown/text.ts";
import { keyOf, withMarker } from "../../../infra/forges/comment-body.ts";
import { hasQuickAction, withoutQuickActions } from "../../../infra/forges/gitlab/quick-actions.ts";
import { hazards, hostileText, parse } from "../markdown/inert.ts";
import { always, textOf } from "./always.ts";

const comment = textOf(
  ["@assay ", "@assay", "review", "dismiss F1", "override", "fix", " F2", "\n", "\r", "> ", "`", "\0"],
  8,
);

test("a command needs a mention, and none is taken from a quote or a code block", () => {
  always(comment, (text) => {
    if (parseCommand(text, ["assay"])) expect(text).toContain("@assay");
    expect(parseCommand(codeBlock(text), ["assay"])).toBeNull();
    expect(parseCommand(text.replace(/^/gm, "> "), ["assay"])).toBeNull();
  });
});

test("a command above a long log is obeyed", () => {
  expect(parseCommand(`@assay review\n\n${"> line\n\n".repeat(5000)}`, ["assay"])).toMatchObject({ name: "review" });
});

test("a marker is found again, whatever the body and the key", () => {
  always(hostileText, hostileText, (body, key) => {
    expect(keyOf(withMarker(withMarker(body, "other"), key))).toBe(key);
  });
});

test("no text keeps a quick action of GitLab's", () => {
  always(hostileText, (text) => {
    expect(hasQuickAction(withoutQuickActions(`${text}\n/merge`))).toBe(false);
  });
});

test("a cut among fences, lists and quotes leaves nothing open or live", () => {
  const blocks = textOf(
    ["\n", "\n", "\n\n", " ", "  ", "- ", "> ", "```", "\n```\n", "~~~", "````", "`", "@all", "text "],
    50,
    20,
  );
  always(blocks, fc.integer({ min: 30, max: 100 }), (text, limit) => {
    const fitted = fitMarkdown(cleanMarkdown(text), limit, null);
    expect(fitted.length).toBeLessThanOrEqual(limit);
    expect(hazards(fitted)).toEqual([]);
    expect(parse(`${fitted}\n\nend`).children.at(-1).type).toBe("paragraph");
  });
});

test("a line that looks like a fence only once it is cut frees no mention from its code span", () => {
  const text = cleanMarkdown(`Some words, and then \`@all\n\`\`\` ${"and more ".repeat(10)}\``);
  expect(text).toContain("`@all");
  expect(hazards(fitMarkdown(text, 55, null))).toEqual([]);
});

test("a review of many findings is cut between them, and stays Markdown", () => {
  const finding = "**Wrong** in `a.js`\n\n- one\n- two\n\n```js\nrun();\n\nstop();\n```\n\n---\n\n";
  const fitted = fitMarkdown(finding.repeat(2000), 65_000, null);
  expect(fitted.length).toBeGreaterThan(64_900);
  expect(finding.repeat(2000).startsWith(fitted.replace("… (cut short)", "").trimEnd())).toBe(true);
});

const page = (...texts: string[]) =>
  renderToString(h(MarkdownBudget, null, ...texts.map((text) => h(Markdown, { text }))));

test("a page shows any text with no element or attribute but our own", () => {
  always(hostileText, (text) => {
    const OURS =
      /<\/?(div|p|em|strong|del|blockquote|[ou]l|li|table|tbody|t[rd]|pre|code|[bh]r|a)( (class|rel|start|href(?=="https?:))="[^"]*")*\/?>/g;
    expect(page(text).replace(OURS, "")).not.toContain("<");
  });
});

test("past a page's share of parsing, texts are shown as they were written", () => {
  const html = page(...Array(2000).fill("*a*"));
  expect(html).toMatch(/^<div class="prose"><p><em>a<\/em>.*<pre>\*a\*<\/pre><\/div>$/);
  expect(html.match(/class="prose"/g)).toHaveLength(2000);
});

test.each([
  ["quotes", "> a\n\n".repeat(3000)],
  ["underlined headings", "a\n=\n\n".repeat(3000)],
  ["carriage returns", "- a\r".repeat(5000)],
  ["bare links", "www.a ".repeat(5000)],
  ["brackets around a long text", "[".repeat(300) + "a ".repeat(10_000) + "]".repeat(300)],
  ["lists nested by indentation", Array.from({ length: 100 }, (_, depth) => `${"  ".repeat(depth)}- a`).join("\n")],
  ["nested footnotes", "[^a]: ".repeat(500)],
])("a flood of %s is not parsed, and not lost", (_, text) => {
  expect(parseMarkdown(text)).toBeNull();
  expect(cleanMarkdown(`${text} @all`)).toMatch(/^```text\n.* @all\n```$/s);
});
