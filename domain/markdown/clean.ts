import {
  MAX_MARKDOWN_LENGTH,
  maxLengthEach,
  prefixOf,
  shorten,
  truncateWithNotice,
  withoutControls,
} from "./characters.ts";
import { MAX_PARSE_COST, parseCost } from "./parse.ts";
import { isHarmless, sanitize } from "./sanitize.ts";
import { codeBlock, codeSpan, ZERO_WIDTH_SPACE } from "./text.ts";

const MAX_TITLE_LENGTH = 300;
const MAX_SHARED_PARSE_COST = 30 * MAX_PARSE_COST;
/** Makes the parser read a title as it is posted: in the middle of a line. */
const LEAD_IN = "x ";

/** Makes a model's Markdown safe to post: no HTML, image, script link, mention, command or live suggestion. */
export function cleanMarkdown(text: string): string {
  const normal = normalize(text);
  if (isVerbatim(normal)) return normal;
  return (normal.length <= MAX_MARKDOWN_LENGTH ? sanitize(normal) : null) ?? verbatim(normal);
}

/** Cleans the `count` texts of one answer or report. Each has the same length limit, and all share a parsing budget. */
export function batchCleaner(count: number): (text: string) => string {
  let room = MAX_SHARED_PARSE_COST;
  return (given) => {
    const text = normalize(truncateWithNotice(given, maxLengthEach(count)));
    const cost = isHarmless(text) ? 0 : parseCost(text);
    if (cost > Math.min(room, MAX_PARSE_COST)) return verbatim(text);
    room -= cost;
    return cleanMarkdown(text);
  };
}

/** The safe form that needs no parsing, for text that is too long or tangled to clean. */
function verbatim(text: string): string {
  return codeBlock(shorten(normalize(text), MAX_MARKDOWN_LENGTH), "text");
}

export function cleanTitle(text: string): string {
  const line = normalize(prefixOf(text.trimStart(), 10 * MAX_TITLE_LENGTH)).replace(/\s+/g, " ");
  // Escapes take room, so a title that is full of them is cut shorter.
  for (let length = MAX_TITLE_LENGTH; ; length = Math.floor(length / 2)) {
    const short = shorten(line, length);
    const inline = sanitize(LEAD_IN + short)?.slice(LEAD_IN.length) ?? codeSpan(short);
    const title = /^[ >*+\-\d.)]*(?:\/[a-z]|```|~~~|\[.*\]:)/i.test(inline) ? ZERO_WIDTH_SPACE + inline : inline;
    if (title.length <= MAX_TITLE_LENGTH) return title;
  }
}

function normalize(text: string): string {
  // The parser skips a byte order mark without counting it, which would shift every position.
  return withoutControls(text).replaceAll("\uFEFF", "").trim();
}

/** Whether the text is one block as `verbatim` makes it. */
function isVerbatim(text: string): boolean {
  const inner = text.slice(text.indexOf("\n") + 1, text.lastIndexOf("\n"));
  return text.startsWith("```") && inner.length <= MAX_MARKDOWN_LENGTH && text === codeBlock(inner, "text");
}
