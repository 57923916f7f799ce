import { isUtf8 } from "node:buffer";
import { SECTION_START } from "../diff/parse-patch.ts";
import { decodeAs, encodeAs, encodingOf, isPlainUtf8, withoutNul } from "../diff/text.ts";

const bytesOf = (latin1: string) => Buffer.from(latin1, "latin1");
const escapeByte = (byte: string) => `\\x${byte.charCodeAt(0).toString(16).toUpperCase()}`;

/**
 * Null for a few accents among Latin letters: a guess from those is often wrong, and the text stays readable without one.
 * Other scripts would be all escapes.
 */
function guessEncoding(latin1: string): string | null {
  if (!/[\x80-\xff]{4}/.test(latin1)) return null;
  const guess = encodingOf(bytesOf(latin1));
  return guess?.startsWith("utf-") ? null : guess;
}

/**
 * One file's hunks as text, with notes on how they were read. A line that is not UTF-8 is decoded only if that gives back
 * its very bytes, so that no two different lines look alike. Otherwise its bytes are spelt out.
 */
export function decodeHunks(hunks: Buffer): { text: string; notes: string[] } {
  if (isUtf8(hunks)) return { text: withoutNul(hunks.toString()), notes: [] };
  const lines = hunks.toString("latin1").split("\n");
  const encoding = guessEncoding(lines.filter((line) => !isUtf8(bytesOf(line))).join("\n"));
  const notes = new Set<string>();
  const decoded = lines.map((line) => {
    const bytes = bytesOf(line);
    if (isUtf8(bytes)) return bytes.toString();
    const text = encoding && decodeAs(bytes, encoding);
    if (encoding && text && !text.includes("\ufffd") && encodeAs(text, encoding)?.equals(bytes)) {
      notes.add(`not UTF-8, so it is shown as ${encoding}, which is a guess. The download has the exact bytes`);
      return text;
    }
    notes.add("bytes that are not UTF-8 are spelt out, as in \\xE9");
    return line.replace(/[\x80-\xff]/g, escapeByte);
  });
  return { text: withoutNul(decoded.join("\n")), notes: [...notes] };
}

/** A whole patch as text. Each file may have an encoding of its own. */
export function patchText(patch: Buffer): string {
  if (isPlainUtf8(patch)) return patch.toString();
  const sections = patch.toString("latin1").split(SECTION_START);
  return sections.map((section) => decodeHunks(bytesOf(section)).text).join("");
}
