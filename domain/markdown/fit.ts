import { head, storable } from "./characters.ts";
import { cleanMarkdown } from "./clean.ts";
import { fenceOf, isSuggestion, parseBlocks, rangeOf } from "./parse.ts";

/** Cuts safe Markdown to `limit` UTF-16 units so that it stays safe, and says where the rest is. */
export function fitMarkdown(markdown: string, limit: number, restUrl: string | null): string {
  const text = storable(markdown);
  if (text.length <= limit) return text;
  const address =
    restUrl &&
    storable(restUrl)
      .replace(/[\s<>\\]/g, encodeURIComponent)
      .replaceAll("(", "%28")
      .replaceAll(")", "%29");
  const notices = [...(address ? [`… [Read the rest](${address})`] : []), "… (cut short)"];
  const notice = notices.find(({ length }) => length <= limit) ?? head("…", limit);
  const kept = cut(text, limit - notice.length - 2);
  return kept === "" ? notice : `${kept}\n\n${notice}`;
}

/** Keeps whole blocks, and part of the next one only where that would otherwise waste half of the room. */
function cut(text: string, room: number): string {
  if (room <= 0) return "";
  const start = head(text, room);
  const last = parseBlocks(start)?.children.at(-1);
  const lastItem = last?.type === "list" ? last.children.at(-1) : undefined;
  const inner = lastItem && rangeOf(lastItem)[0] >= room / 2 ? lastItem : last;
  const boundary = inner ? start.lastIndexOf("\n", rangeOf(inner)[0]) + 1 : 0;
  const whole = start.slice(0, boundary).trimEnd();
  if (whole.length >= room / 2 || (last && isSuggestion(last))) return whole;

  const fence = last ? fenceOf(last, start) : null;
  for (let length = room - boundary; length > 1; length = Math.floor(length * 0.9)) {
    const part = upToBreak(start.slice(boundary), length, fence ? "\n" : " ");
    // Half of a code span is live Markdown again, so the part is cleaned anew.
    const ended = fence ? `${part}\n${fence}` : cleanMarkdown(part);
    if (fence && (!part.includes("\n") || part.slice(part.indexOf("\n")).includes(fence))) break;
    const joined = whole === "" ? ended : `${whole}\n\n${ended}`;
    if (joined.length <= room) return joined;
  }
  return whole;
}

function upToBreak(text: string, length: number, separator: string): string {
  const part = head(text, length);
  const at = part.lastIndexOf(separator);
  if (at > length / 2) return part.slice(0, at);
  // The last character may be a part of a longer one, such as a flag or a letter with an accent.
  return part.slice(0, new Intl.Segmenter().segment(part).containing(part.length - 1)?.index ?? 0);
}
