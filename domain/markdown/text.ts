import { showControls, withoutControls } from "./characters.ts";

/** A zero-width space. After `@` or before `/`, it stops a forge from seeing a mention or a command. */
export const ZERO_WIDTH_SPACE = "\u200B";

/** Any path or name as inline code on one line. */
export function codeSpan(text: string): string {
  const shown = showControls(text) || " ";
  const ticks = "`".repeat(longestBacktickRun(shown) + 1);
  const padding = /^[` ]|[` ]$/.test(shown) && shown.trim() !== "" ? " " : "";
  return `${ticks}${padding}${shown}${padding}${ticks}`;
}

/** A fenced block that nothing in the text can close. */
export function codeBlock(text: string, language = ""): string {
  const shown = text.split(/\r?\n/).map(showControls).join("\n");
  const fence = "`".repeat(Math.max(3, longestBacktickRun(shown) + 1));
  return `${fence}${language.replace(/[^\w+#:.-]/g, "")}\n${shown}\n${fence}`;
}

/** Markdown that shows the text as it is and does nothing else. */
export function plainText(text: string): string {
  return withoutControls(text).split("\n").map(plainLine).join("\n");
}

function plainLine(line: string): string {
  return line
    .trim()
    .replace(/[\\`*[\]~|]|&(?=#?\w{1,32};)|(?<![a-z\d])_|_(?![a-z\d])|^[-+=>#:]/gi, "\\$&")
    .replace(/^(\d{1,9})([.)])(?=\s|$)/, "$1\\$2")
    .replaceAll("<", "&lt;")
    .replace(/@/g, (at, index: number, text: string) =>
      isMention(text, index, index + 1) ? at + ZERO_WIDTH_SPACE : at,
    )
    .replace(/^\//, `${ZERO_WIDTH_SPACE}/`);
}

/** Whether the at sign between these offsets may notify someone. The first one inside a word is part of an address. */
export function isMention(text: string, start: number, end: number): boolean {
  const insideWord = /(?<=[a-z\d])(?<![@;][^\s@;]*)/iy;
  insideWord.lastIndex = start;
  return /[\w&\\.]/.test(text[end] ?? "") && !insideWord.test(text);
}

function longestBacktickRun(text: string): number {
  let longest = 0;
  for (const [run] of text.matchAll(/`+/g)) longest = Math.max(longest, run.length);
  return longest;
}
