import type { Nodes } from "mdast";
import { visit } from "unist-util-visit";
import { showControls } from "../../domain/markdown/characters.ts";
import { parseMarkdown, rangeOf } from "../../domain/markdown/parse.ts";
import { ZERO_WIDTH_SPACE } from "../../domain/markdown/text.ts";

const MIN_WIDTH = 20;

/** Markdown as lines of plain text with no control characters. Prose is wrapped; code is not. */
export function readableLines(markdown: string, width: number): string[] {
  const tree = parseMarkdown(markdown);
  if (tree) keepMarksOfCode(tree, markdown);
  return (tree ? block(tree, width) : markdown.split("\n")).map(showControls);
}

/** A word that is longer than the width stays whole, so that paths and addresses can be copied. */
function wrap(text: string, width: number): string[] {
  const lines: string[] = [];
  let line = "";
  for (const word of text.split(" ")) {
    if (line !== "" && line.length + 1 + word.length > Math.max(width, MIN_WIDTH)) {
      lines.push(line);
      line = word;
    } else {
      line = line === "" ? word : `${line} ${word}`;
    }
  }
  return [...lines, line];
}

export function indent(lines: string[], prefix: string, firstPrefix = prefix): string[] {
  return lines.map((line, index) => (line === "" ? prefix.trimEnd() : (index === 0 ? firstPrefix : prefix) + line));
}

/** Joins the groups that have lines, with an empty line between them. */
export function spaced(groups: string[][]): string[] {
  return groups.filter((lines) => lines.length > 0).flatMap((lines, index) => (index === 0 ? lines : ["", ...lines]));
}

/** `__init__` and `a*b*c` parse as emphasis, but are code, and would be wrong without their marks. */
function keepMarksOfCode(tree: Nodes, source: string): void {
  visit(tree, (node) => {
    if (node.type !== "strong" && node.type !== "emphasis") return;
    const [start] = rangeOf(node);
    const value = source.slice(start, start + (node.type === "strong" ? 2 : 1));
    if (value !== "__" && !/\w/.test(source[start - 1] ?? "")) return;
    node.children = [{ type: "text", value }, ...node.children, { type: "text", value }];
  });
}

function block(node: Nodes, width: number): string[] {
  const children = (parent: { children: Nodes[] }, inset: number) =>
    parent.children.map((child) => block(child, width - inset));
  switch (node.type) {
    case "root":
      return spaced(children(node, 0));
    case "blockquote":
      return indent(spaced(children(node, 2)), "│ ");
    case "footnoteDefinition":
      return indent(spaced(children(node, 4)), "    ", `[${node.identifier}] `);
    case "list":
      return node.children.flatMap((item, index) => {
        const box = typeof item.checked === "boolean" ? `[${item.checked ? "x" : " "}] ` : "";
        const marker = `${node.ordered ? `${(node.start ?? 1) + index}.` : "•"} ${box}`;
        return indent(children(item, marker.length).flat(), " ".repeat(marker.length), marker);
      });
    case "code":
      return indent(node.value.split("\n"), "    ");
    case "table":
      return node.children.map((row) => row.children.map(inline).join(" │ "));
    case "thematicBreak":
      return ["───"];
    case "definition":
      return [`${node.label}: ${node.url}`];
    default:
      return inline(node)
        .split("\n")
        .flatMap((line) => wrap(line, width));
  }
}

function inline(node: Nodes): string {
  if (node.type === "break") return "\n";
  if (node.type === "footnoteReference") return `[${node.identifier}]`;
  if (node.type === "inlineCode") return `\`${node.value.replaceAll("\n", " ")}\``;
  if ("value" in node) return node.value.replaceAll(ZERO_WIDTH_SPACE, "");
  const text = "children" in node ? node.children.map(inline).join("") : "";
  if (node.type === "link" && !node.url.endsWith(text)) return `${text} (${node.url})`;
  return node.type === "delete" ? `~${text}~` : text;
}
