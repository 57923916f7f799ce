import { fenceOf, parseBlocks, rangeOf } from "../../../domain/markdown/parse.ts";
import { ZERO_WIDTH_SPACE } from "../../../domain/markdown/text.ts";

/** Any word counts, since releases add commands. `// note` and `/usr/bin` do not. */
const COMMAND = /^(?=\/\w+(?:\s|$))/gm;

export function hasQuickAction(text: string): boolean {
  return text.replaceAll("\r", "").search(COMMAND) >= 0;
}

/**
 * GitLab runs a line like `/merge` with our rights. Releases differ on which code blocks shield such a line, so none is
 * left at the margin. A fenced block is indented whole, which Markdown undoes, so its code stays as it was.
 */
export function withoutQuickActions(markdown: string): string {
  // GitLab drops carriage returns before it looks for commands.
  let text = markdown.replaceAll("\r", "");
  if (!hasQuickAction(text)) return text;
  for (const node of parseBlocks(text)?.children.toReversed() ?? []) {
    const [start, end] = rangeOf(node);
    const block = text.slice(start, end);
    if (node.position?.start.column !== 1 || !fenceOf(node, text) || !hasQuickAction(block)) continue;
    // GitLab trims a note, which would take the indent from a fence on its first line.
    const lead = text.slice(0, start).trim() === "" ? `${ZERO_WIDTH_SPACE}\n` : text.slice(0, start);
    text = `${lead} ${block.replaceAll("\n", "\n ")}${text.slice(end)}`;
  }
  return text.replace(COMMAND, ZERO_WIDTH_SPACE);
}
