import { parseObject } from "./json.ts";

const REDACTED = "[redacted]";
/** A shorter key is a placeholder for a local server, such as "ollama", and may well occur in an honest answer. */
const MIN_SECRET_LENGTH = 8;

export function withoutKey(text: string, key: string | null): string {
  return key !== null && key.length >= MIN_SECRET_LENGTH ? text.replaceAll(key, REDACTED) : text;
}

/**
 * Removes the key and every word that could be part of one. Parts are found by shape, never by comparison: errors
 * quote the request, so an agent could otherwise spell the key out by watching which of its guesses vanish.
 */
export function withoutKeyParts(text: string, key: string | null): string {
  return withoutKey(text, key)
    .replace(/[\w*•….-]+/g, (word) => (couldBeKey(word) ? REDACTED : word))
    .replace(/\b((?:ending|ends|starting|starts) (?:in|with) )[\w-]+/gi, `$1${REDACTED}`);
}

function couldBeKey(word: string): boolean {
  const isMasked = /\w/.test(word) && /\*\*|•|(\.\.\.|…)\w|xxxx/i.test(word);
  const isRandom = word
    .split(/[\W_]/)
    .some((run) => run.length >= 12 && [/\d/, /[a-z]/, /[A-Z]/].every((kind) => kind.test(run)));
  return isMasked || isRandom || /\bsk-|[0-9a-f]{16}/.test(word);
}

/** Cleans an error's body. JSON is decoded first, so that escapes neither hide a key nor get broken. */
export function cleanError(body: string, key: string | null): string {
  const parsed = parseObject(body);
  if (!parsed) return withoutKeyParts(body, key);
  const cleaned = JSON.stringify(parsed, (_, value) =>
    typeof value === "string" ? withoutKeyParts(value, key) : value,
  );
  return withoutKey(cleaned, key);
}
