import { posix } from "node:path";
import { hasSourceName } from "./file-kinds.ts";
import { countControls, decodeAs, encodingOf, isPlainUtf8, isUtf16, SAMPLE_BYTES } from "./text.ts";

/** `disguised` is binary data that may still run as code. It can be neither reviewed nor skipped, so it fails the check. */
export type ContentKind = { encoding: string } | "binary" | "disguised";

const HEADER = { bytes: 16, controls: 4 };
const MAX_STRAY_CONTROLS = 32;
const MAX_PADDINGS = 4;
const APPLE_DOUBLE_MAGIC = "\0\x05\x16\x07";

/** Tells text from binary data by content. A file's name can make data `disguised`, but never makes text `binary`. */
export function classifyContent(path: string, bytes: Buffer): ContentKind {
  if (isPlainUtf8(bytes)) return { encoding: "utf-8" };
  const encoding = encodingOf(bytes);
  // The whole file, since a PDF or a model can open with a long stretch of text.
  const raw = bytes.toString("latin1");
  if (mayBeCode(path, raw)) return encoding === null ? "disguised" : { encoding };
  if (encoding === null) return "binary";
  const isData = isUtf16(encoding) ? isNumberTable(bytes, encoding) : isDataWithText(raw);
  return isData ? "binary" : { encoding };
}

/** A database or a pickle can be mostly words, but it has a header, or more control characters than text picks up. */
function isDataWithText(raw: string): boolean {
  const hasHeader = countControls(raw.slice(0, HEADER.bytes)) >= HEADER.controls;
  return raw.includes("\0") && (hasHeader || countControls(raw) > MAX_STRAY_CONTROLS);
}

/** Without a byte order mark, a table of 16-bit numbers also looks like UTF-16. */
function isNumberTable(bytes: Buffer, encoding: string): boolean {
  const text = decodeAs(bytes.subarray(0, SAMPLE_BYTES), encoding).replaceAll("␀", "\0");
  return !text.startsWith("\ufeff") && countControls(text) > 0;
}

/** Whether data that replaced a text file still holds that text, going by its longest line near the start. */
export function wrapsText(data: Buffer, text: Buffer): boolean {
  const lines = text.toString("latin1", 0, SAMPLE_BYTES).split("\n");
  const longest = lines.reduce((best, line) => (line.length > best.length ? line : best));
  return longest !== "" && isPlainUtf8(text) && data.includes(longest, 0, "latin1");
}

function mayBeCode(path: string, raw: string): boolean {
  // On some disks, macOS keeps the metadata of `a.js` in `._a.js`.
  if (posix.basename(path).startsWith("._") && raw.startsWith(APPLE_DOUBLE_MAGIC)) return false;
  // A shell runs any file whose first line is text.
  const opensAsScript = posix.extname(path) === "" && /^[\t -~]{8,}\r?\n/.test(raw);
  return hasSourceName(path) || raw.startsWith("#!") || opensAsScript || isPaddedText(raw);
}

/** Lines of words, with nothing but a few runs of NUL among them. */
function isPaddedText(raw: string): boolean {
  const parts = raw.split(/\0+/, MAX_PADDINGS + 2);
  const text = parts.join("");
  const isClean =
    parts.length <= MAX_PADDINGS + 1 && countControls(text) === 0 && isPlainUtf8(Buffer.from(text, "latin1"));
  return isClean && text.includes("\n") && /\w[ (]/.test(text);
}
