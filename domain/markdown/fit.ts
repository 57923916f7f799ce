import { prefixOf, storable } from "./characters.ts";
import { cleanMarkdown } from "./clean.ts";

const OPENING_FENCE = /^( {0,3})(`{3,}(?=[^`]*$)|~{3,})/;
const CLOSING_FENCE = /^ {0,3}(`{3,}|~{3,})[ \t]*$/;

/** Cuts safe Markdown to `limit` UTF-16 units so that it stays safe, and says where the rest is. */
export function fitMarkdown(markdown: string, limit: number, restUrl: string | null): string {
  const text = storable(prefixOf(markdown, limit + 2));
  if (text.length <= limit) return text;
  const address =
    restUrl &&
    storable(restUrl)
      .replace(/[\s<>\\]/g, encodeURIComponent)
      .replaceAll("(", "%28")
      .replaceAll(")", "%29");
  const notices = [...(address ? [`… [Read the rest](${address})`] : []), "… (cut short)"];
  const notice = notices.find(({ length }) => length <= limit) ?? prefixOf("…", limit);
  const kept = cut(text, limit - notice.length - 2);
  return kept === "" ? notice : `${kept}\n\n${notice}`;
}

/** Keeps whole blocks, and part of the next one only where that would otherwise waste half of the room. */
function cut(text: string, room: number): string {
  if (room <= 0) return "";
  const start = prefixOf(text, room);
  const { boundary, fence } = lastBlock(start);
  const whole = start.slice(0, boundary).trimEnd();
  const isSuggestion = fence !== null && /^\s*suggestion/i.test(start.slice(boundary + fence.length));
  if (whole.length >= room / 2 || isSuggestion) return whole;

  for (let length = room - boundary; length > 1; ) {
    const part = upToBreak(start.slice(boundary), length, fence ? "\n" : " ");
    // Half of a code span is live Markdown again, so the part is cleaned anew.
    const ended = fence ? `${part}\n${fence}` : cleanMarkdown(part);
    if (fence && (!part.includes("\n") || part.slice(part.indexOf("\n")).includes(fence))) break;
    const joined = whole === "" ? ended : `${whole}\n\n${ended}`;
    if (joined.length <= room) return joined;
    length = Math.floor(length * 0.9 * (room / joined.length));
  }
  return whole;
}

/**
 * The start of the last line that surely opens a block or a list item at the top level, and the fence that it opens,
 * if that is still open. It goes by lines, since the parser takes far too long over a whole comment.
 */
function lastBlock(text: string): { boundary: number; fence: string | null } {
  let open: { indent: string; fence: string } | null = null;
  let [boundary, offset, isAfterBlock] = [0, 0, true];
  for (const line of text.split("\n")) {
    const isBlank = /^[ \t]*$/.test(line);
    if (open) {
      // An indented fence may be in a list item, which this line would end. Nothing after it is sure.
      if (!isBlank && !line.startsWith(open.indent)) return { boundary, fence: null };
      if (CLOSING_FENCE.exec(line)?.[1]?.startsWith(open.fence)) open = null;
      isAfterBlock = false;
    } else {
      // The last line is cut, and a backtick in its rest would make it the end of a code span instead of a fence.
      const isLast = offset + line.length === text.length;
      const [, indent, fence = ""] = (!isLast && OPENING_FENCE.exec(line)) || [];
      if (indent === "" || /^- \S/.test(line) || (isAfterBlock && /^[^ \t]/.test(line))) boundary = offset;
      if (indent !== undefined) open = { indent, fence };
      isAfterBlock = isBlank;
    }
    offset += line.length + 1;
  }
  return { boundary, fence: open?.indent === "" ? open.fence : null };
}

function upToBreak(text: string, length: number, separator: string): string {
  const part = prefixOf(text, length);
  const at = part.lastIndexOf(separator);
  if (at > length / 2) return part.slice(0, at);
  // The last character may be a part of a longer one, such as a flag or a letter with an accent.
  return part.slice(0, new Intl.Segmenter().segment(part).containing(part.length - 1)?.index ?? 0);
}
