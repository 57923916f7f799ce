import type { Nodes, Root } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";

export const MAX_MARKDOWN_LENGTH = 200_000;
export const MAX_PARSE_COST = 2_000_000;

const DEEP_NESTING = /^(?:[ \t]*(?:>|[-+*][ \t]|\d{1,9}[.)][ \t])){20}/m;
const INLINE = [
  "attention",
  "autolink",
  "characterReference",
  "codeText",
  "htmlText",
  "labelEnd",
  "labelStartImage",
  "labelStartLink",
];

const OPTIONS = {
  extensions: [gfm(), { disable: { null: ["htmlFlow", "htmlText"] } }],
  // The one transform finds more bare links, in quadratic time and without their positions.
  mdastExtensions: gfmFromMarkdown().map((extension) => ({ ...extension, transforms: [] })),
};

/** Parses GitHub's Markdown with HTML read as text. Null when the text would take too long. */
export function parseMarkdown(text: string): Root | null {
  return parseCost(text) > MAX_PARSE_COST ? null : fromMarkdown(text, OPTIONS);
}

/** Finds only the blocks, which is cheap however much inline markup there is. */
export function parseBlocks(text: string): Root | null {
  return DEEP_NESTING.test(text) ? null : fromMarkdown(text, { extensions: [{ disable: { null: INLINE } }] });
}

/** Estimates the parser's work, which grows with the square of the markup in a paragraph or in one long word. */
export function parseCost(text: string): number {
  if (text.length > MAX_MARKDOWN_LENGTH || DEEP_NESTING.test(text)) return Number.POSITIVE_INFINITY;
  let cost = text.length * 2;
  for (const paragraph of text.split("\n\n")) {
    const marks = 1 + (paragraph.match(/[\n*_~`[\]<>|&\\@!]|^[ \t]*[-+\d]/gm)?.length ?? 0);
    cost += marks * (marks + 150);
  }
  for (const word of text.match(/\S{100,}/g) ?? [])
    cost += (word.length * word.replace(/[\p{L}\p{N}]/gu, "").length) / 8;
  return cost;
}

export function rangeOf(node: Nodes): [start: number, end: number] {
  return [node.position?.start.offset ?? 0, node.position?.end.offset ?? 0];
}

/** The backticks or tildes that open a code block. Null for an indented one. */
export function fenceOf(node: Nodes, source: string): string | null {
  return node.type === "code" ? (/^(?:`{3,}|~{3,})/.exec(source.slice(...rangeOf(node)))?.[0] ?? null) : null;
}

export function isSuggestion(node: Nodes): boolean {
  return node.type === "code" && /^\s*suggestion/i.test(node.lang ?? "");
}
