export interface DecodedText {
  text: string;
  encoding: "utf-8" | "utf-16le" | "utf-16be";
}

const SAMPLE_BYTES = 8000;
const MOST_NOISE = 0.1;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what tells data from text
const NOISE = /[\u0000-\u0008\u000e-\u001a\u001c-\u001f\ufffd]/g;

/** Reads bytes as text if they are text in any common form. NUL becomes a visible ␀. */
export function decodeText(bytes: Uint8Array): DecodedText | null {
  const encoding = encodingOf(bytes.subarray(0, SAMPLE_BYTES));
  const text = new TextDecoder(encoding).decode(bytes);
  const isPlain = encoding === "utf-8" && !bytes.includes(0);
  // One stray byte must not make even a very short script count as data.
  const noise = text.length - text.replace(NOISE, "").length;
  return isPlain || noise <= Math.max(1, text.length * MOST_NOISE) ? { text: withoutNul(text), encoding } : null;
}

/** As `decodeText`, but a file with no sign of UTF-8 is taken to be from an editor that saves Windows-1252. */
export function decodeProse(bytes: Uint8Array): string | null {
  const decoded = decodeText(bytes);
  if (!decoded) return null;
  const isLegacy = decoded.text.includes("\ufffd") && !/[\u0080-\ufffc]/.test(decoded.text);
  // Streaming avoids a shortcut in some versions of Node that reads this encoding as Latin-1.
  return isLegacy ? new TextDecoder("windows-1252").decode(bytes, { stream: true }) : decoded.text;
}

/** PostgreSQL and environment variables cannot hold a NUL. */
export function withoutNul(text: string): string {
  return text.replaceAll("\0", "␀");
}

function encodingOf(sample: Uint8Array): DecodedText["encoding"] {
  const zerosAt = (parity: number) => sample.filter((byte, index) => byte === 0 && index % 2 === parity).length;
  const [even, odd] = [zerosAt(0), zerosAt(1)];
  // Without zeros, a byte order mark may be a disguise for a plain script.
  if (even + odd === 0) return "utf-8";
  const share = (even + odd) / sample.length;
  if (share > 0.01 && sample[0] === 0xff && sample[1] === 0xfe) return "utf-16le";
  if (share > 0.01 && sample[0] === 0xfe && sample[1] === 0xff) return "utf-16be";
  if (share > 0.4 && even === 0) return "utf-16le";
  if (share > 0.4 && odd === 0) return "utf-16be";
  return "utf-8";
}
