import { cutShort, evenShare, head, MAX_MARKDOWN_LENGTH, shorten, withoutControls } from "./characters.ts";
import { MAX_PARSE_COST, parseCost } from "./parse.ts";
import { disarm, isHarmless } from "./sanitize.ts";
import { BREAKER, codeBlock, codeSpan } from "./text.ts";

const MAX_TITLE_LENGTH = 300;
const MAX_SHARED_PARSE_COST = 30 * MAX_PARSE_COST;
/** Makes the parser read a title as it is posted: in the middle of a line. */
const LEAD_IN = "x ";

/** Makes a model's Markdown safe to post: no HTML, image, script link, mention, command or live suggestion. */
export function cleanMarkdown(text: string): string {
  const tidy = tidied(text);
  if (isVerbatim(tidy)) return tidy;
  return (tidy.length <= MAX_MARKDOWN_LENGTH ? disarm(tidy) : null) ?? verbatim(tidy);
}

/** Cleans the `count` texts of one answer or report. They share its length evenly, and its parsing in the order given. */
export function sharedCleaner(count: number): (text: string) => string {
  let room = MAX_SHARED_PARSE_COST;
  return (given) => {
    const text = tidied(cutShort(given, evenShare(count)));
    const cost = isHarmless(text) ? 0 : parseCost(text);
    if (cost > Math.min(room, MAX_PARSE_COST)) return verbatim(text);
    room -= cost;
    return cleanMarkdown(text);
  };
}

/** The safe form that needs no parsing, for text that is too long or tangled to clean. */
function verbatim(text: string): string {
  return codeBlock(shorten(tidied(text), MAX_MARKDOWN_LENGTH), "text");
}

export function cleanTitle(text: string): string {
  const line = tidied(head(text.trimStart(), 10 * MAX_TITLE_LENGTH)).replace(/\s+/g, " ");
  // Escapes take room, so a title that is full of them is cut shorter.
  for (let length = MAX_TITLE_LENGTH; ; length = Math.floor(length / 2)) {
    const short = shorten(line, length);
    const inline = disarm(LEAD_IN + short)?.slice(LEAD_IN.length) ?? codeSpan(short);
    const title = /^[ >*+\-\d.)]*(?:\/[a-z]|```|~~~|\[.*\]:)/i.test(inline) ? BREAKER + inline : inline;
    if (title.length <= MAX_TITLE_LENGTH) return title;
  }
}

function tidied(text: string): string {
  // The parser skips a byte order mark without counting it, which would shift every position.
  return withoutControls(text).replaceAll("\uFEFF", "").trim();
}

/** Whether the text is one block as `verbatim` makes it. */
function isVerbatim(text: string): boolean {
  const inner = text.slice(text.indexOf("\n") + 1, text.lastIndexOf("\n"));
  return text.startsWith("```") && inner.length <= MAX_MARKDOWN_LENGTH && text === codeBlock(inner, "text");
}
