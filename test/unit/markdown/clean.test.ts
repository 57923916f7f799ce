import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { cleanMarkdown, cleanTitle } from "../../../domain/markdown/clean.ts";
import { fitMarkdown } from "../../../domain/markdown/fit.ts";
import { codeBlock, codeSpan, plainText } from "../../../domain/markdown/text.ts";
import { hazards, hostileText, parse } from "./inert.ts";

const always = (check) => fc.assert(fc.property(hostileText, check), { seed: 7, numRuns: 100 });

test.each([
  "Set max_retry_count when a * b < c && i<n, and mail ops@example.com.",
  "* one\n* two\n\n| a | b |\n|---|---|\n| 1 | 2 |",
  "See [the docs](https://example.com/@scope/pkg) and <https://example.com>.",
  "Use `<b>@all ![x](y)`:\n\n```html\n<!-- @all -->\n/merge\n```",
])("leaves %j as it is", (text) => {
  expect(cleanMarkdown(text)).toBe(text);
});

test.each([
  ["A List<String> <!-- hidden -->", "A List&lt;String> &lt;!-- hidden -->"],
  ["![x](https://a.test/p.png)", "!\\[x](https://a.test/p.png)"],
  ["[x](jAvascript&#58;alert(1))", "\\[x](jAvascript&#58;alert(1))"],
  ["[//]: # (hidden)", "\\[//]: # (hidden)"],
  ["@everyone \\@a &#64;b", "@\u200Beveryone \\@\u200Ba &#64;\u200Bb"],
  ["ok\r/merge\n> - /close", "ok\n\u200B/merge\n> - \u200B/close"],
  ["a\x1b[2J\u202eb", "a[2Jb"],
  ["```suggestion:-0+1\nx\n```", "```text\nx\n```"],
  ["`a\n<div `", "`a\n&lt;div `"],
  ["a@b.test@all", "a@b.test@\u200Ball"],
  ["````js\nopen", "````js\nopen\n````"],
])("sanitizes %j", (text, cleaned) => {
  expect(cleanMarkdown(text)).toBe(cleaned);
});

test.each([">", "- ", "*a ", "[", "a.", "<a ", "`"])("shows a flood of %j verbatim", (piece) => {
  const cleaned = cleanMarkdown(`x\n${piece.repeat(50_000)} @all`);
  expect(parse(cleaned).children).toMatchObject([{ type: "code", value: expect.stringContaining("@all") }]);
  expect(cleanMarkdown(cleaned)).toBe(cleaned);
});

test("cleaned text is inert, leaves no fence open, and is not changed by cleaning again", () => {
  always((text) => {
    const cleaned = cleanMarkdown(text);
    expect(hazards(cleaned)).toEqual([]);
    expect(parse(`${cleaned}\n\nend`).children.at(-1).type).toBe("paragraph");
    expect(cleanMarkdown(cleaned)).toBe(cleaned);
  });
});

test("a cleaned title is one inert line", () => {
  always((text) => {
    const title = cleanTitle(text);
    expect(title).not.toContain("\n");
    expect([...hazards(title), ...hazards(`F1 · **${title}**`)]).toEqual([]);
    expect(cleanTitle(title)).toBe(title);
  });
});

test("any text is inert as plain text, as a span and as a block", () => {
  always((text) => {
    expect([plainText(text), codeSpan(text), codeBlock(text, "js")].flatMap(hazards)).toEqual([]);
    expect(parse(codeSpan(text)).children).toMatchObject([{ children: [{ type: "inlineCode" }] }]);
  });
  expect(plainText("# a_b *c* <d>")).toBe("\\# a_b \\*c\\* &lt;d>");
  expect(codeSpan("`a\nb")).toBe("`` `a\\nb ``");
});

test("text that is cut to fit stays inert and ends with a live link", () => {
  always((text) => {
    const fitted = fitMarkdown(cleanMarkdown(`${text}${text}\n\n${"word ".repeat(30)}`), 90, "https://a.test/1");
    expect(fitted.length).toBeLessThanOrEqual(90);
    expect(hazards(fitted)).toEqual([]);
    expect(parse(fitted).children.at(-1).children.at(-1).url).toBe("https://a.test/1");
  });
});

test.each([
  ["between paragraphs", `${"a".repeat(30)}\n\n${"b".repeat(90)}`, /^a{30}\n\n…/],
  ["between list items", "- item\n".repeat(30), /^(- item\n)+\n…/],
  ["after closing a fence", codeBlock("line\n".repeat(30)), /^```\n(line\n)+```\n\n…/],
  ["between characters", "🇵🇹".repeat(30), /^(🇵🇹)+\n\n…/u],
])("cuts %s", (_, text, shape) => {
  expect(fitMarkdown(text, 60, null)).toMatch(shape);
});
