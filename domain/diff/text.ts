import { isUtf8 } from "node:buffer";
import { chardet, iconv } from "./codecs.cjs";

/** Besides UTF-16, only encodings that leave ASCII as it is, so that no script can pose as other text. */
const ENCODINGS = "utf-8 utf-16 utf-16-le utf-16-be cp932 euc-jp gb18030 big5 cp949 cp1250 cp1252 cp1254 cp1257".split(
  " ",
);
/** Cyrillic, Thai, Greek, Hebrew and Arabic, with one byte for a letter. */
const OTHER_ALPHABETS = "koi8-r cp866 cp874 cp1251 cp1253 cp1255 cp1256".split(" ");
const USUAL_NAMES: Record<string, string> = { "utf-16-le": "utf-16le", "utf-16-be": "utf-16be", cp932: "shift_jis" };
/** In bytes read as Latin-1: each line that is more than ASCII text. */
const NON_ASCII_LINES = /(?<![^\n])[^\n\0\x80-\xff]*[\0\x80-\xff][^\n]*\n?/g;
const DETECTED_BYTES = 8192;

export const SAMPLE_BYTES = 65_536;
const MAX_NOISE_SHARE = 0.1;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what tells data from text
const CONTROLS = /[\u0000-\u0008\u000e-\u001a\u001c-\u001f]/g;

/** Reads a whole file as text, without its byte order mark. Null if it is data. */
export function decodeText(file: Buffer): { text: string; encoding: string } | null {
  const encoding = encodingOf(file);
  return encoding === null ? null : { text: decodeAs(file, encoding).replace(/^\ufeff/, ""), encoding };
}

/** Reads any part of a file whose encoding is known. */
export function decodeAs(bytes: Buffer, encoding: string): string {
  return withoutNul(encoding === "utf-8" ? bytes.toString() : iconv().decode(bytes, encoding, { stripBOM: false }));
}

/** Null if the encoding lacks one of the characters. */
export function encodeAs(text: string, encoding: string): Buffer | null {
  const bytes = iconv().encode(text, encoding);
  return decodeAs(bytes, encoding) === withoutNul(text) ? bytes : null;
}

/** The encoding of a whole file. Null if it is binary data, which a review may skip. */
export function encodingOf(file: Buffer): string | null {
  if (isPlainUtf8(file)) return "utf-8";
  const sample = file.subarray(0, SAMPLE_BYTES);
  const detected = detectEncoding(file);
  // An ASCII script can pose as UTF-16 with a byte order mark or a few NULs, and still run.
  const isDisguised = isUtf16(detected) && hiddenAscii(sample).join("").length > sample.length / 2;
  const encoding = isDisguised ? "utf-8" : detected;
  const text = iconv().decode(sample, encoding);
  const controls = countControls(text);
  const undecodable = controls > 0 ? text.length - text.replaceAll("\ufffd", "").length : 0;
  // One stray byte must not make even a very short script count as data.
  return controls + undecodable <= Math.max(1, text.length * MAX_NOISE_SHARE) ? encoding : null;
}

/** Stretches of a UTF-16 file that a shell or PHP would read as ASCII, and that its text shows as other characters. */
export function hiddenAscii(bytes: Buffer): string[] {
  // Japanese kana are pairs of a letter and the digit 0.
  const text = bytes.toString("latin1").replace(/(?:[A-~]0){2,}/g, "\0");
  const stretches = text.match(/[\t\n -~]{8,}/g) ?? [];
  return stretches.filter((stretch) => /[a-z]{2}/i.test(stretch) && /[\s($`]/.test(stretch));
}

export function isPlainUtf8(bytes: Buffer): boolean {
  return !bytes.includes(0) && isUtf8(bytes);
}

export function isUtf16(encoding: string): boolean {
  return encoding.startsWith("utf-16");
}

export function countControls(text: string): number {
  return text.length - text.replace(CONTROLS, "").length;
}

/** PostgreSQL and environment variables cannot hold a NUL. */
export function withoutNul(text: string): string {
  return text.replaceAll("\0", "␀");
}

/** The detector gets only the lines that are not ASCII. Given a whole source file, it mostly answers Windows-1250. */
function detectEncoding(file: Buffer): string {
  let lines = "";
  for (const [line] of file.toString("latin1").matchAll(NON_ASCII_LINES)) {
    lines += line;
    if (lines.length > DETECTED_BYTES) break;
  }
  // The detector takes French for Cyrillic, as in "forкt". Another alphabet fills whole words.
  const hasOnlyAccents = /[a-z][\x80-\xff]|[\x80-\xff][a-z]/i.test(lines) && !/[\x80-\xff]{3}/.test(lines);
  const includeEncodings = hasOnlyAccents ? ENCODINGS : [...ENCODINGS, ...OTHER_ALPHABETS];
  const options = { includeEncodings, maxBytes: DETECTED_BYTES };
  // It names no encoding for text with a stray NUL.
  const name = chardet().detect(Buffer.from(lines, "latin1"), options).encoding?.toLowerCase() ?? "utf-8";
  // Only the file's start has the byte order mark, and parts of the file are decoded and encoded on their own.
  if (name === "utf-16") return file[0] === 0xfe ? "utf-16be" : "utf-16le";
  return USUAL_NAMES[name] ?? name;
}

/** Whether an edit left a text file in another encoding or in two, or lost characters that the editor could not read. */
export function damagesEncoding(before: Buffer, after: Buffer): boolean {
  const encoding = encodingOf(before);
  if (encoding === null || after.length === 0) return false;
  if (isUtf8(before) && encoding === "utf-8") return !isUtf8(after);
  if (isUtf16(encoding)) return encodingOf(after) !== encoding;
  const linesOf = (bytes: Buffer) => bytes.toString("latin1").split(/\r?\n/);
  const old = new Set(linesOf(before));
  return linesOf(after)
    .filter((line) => !old.has(line) && /[\x80-\xff]/.test(line))
    .map((line) => Buffer.from(line, "latin1"))
    .some((line) => (isUtf8(line) && encoding !== "utf-8") || decodeAs(line, encoding).includes("\ufffd"));
}
