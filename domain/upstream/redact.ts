import { parseObject } from "../json.ts";

const REDACTED = "[redacted]";
/** A shorter key is a placeholder for a local server, such as "ollama", and may well occur in an honest answer. */
const MIN_SECRET_LENGTH = 8;

export interface UpstreamSecrets {
  key: string | null;
  /** Parts of the address's query. They are removed from errors alone, since an honest answer may hold the same words. */
  query: string[];
}

export function querySecrets({ search, searchParams }: URL): string[] {
  const sent = search
    .slice(1)
    .split("&")
    .filter((pair) => /^(?!api-version=).+=./.test(pair));
  const decoded = [...searchParams].flatMap(([name, value]) => (name === "api-version" ? [] : [value || name]));
  const values = [...sent.map((pair) => pair.slice(pair.indexOf("=") + 1)), ...decoded];
  return [...sent, ...values.filter((value) => value.length >= MIN_SECRET_LENGTH)];
}

export function withoutKey(text: string, key: string | null): string {
  return key !== null && key.length >= MIN_SECRET_LENGTH ? text.replaceAll(key, REDACTED) : text;
}

/**
 * Removes the secrets and every word that could be part of one. Parts are found by shape, never by comparison: errors
 * quote the request, so an agent could otherwise spell the key out by watching which of its guesses vanish.
 */
export function withoutKeyParts(text: string, { key, query }: UpstreamSecrets): string {
  return query
    .reduce((rest, secret) => rest.replaceAll(secret, REDACTED), withoutKey(text, key))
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
export function cleanError(body: string, secrets: UpstreamSecrets): string {
  const parsed = parseObject(body);
  if (!parsed) return withoutKeyParts(body, secrets);
  const cleaned = JSON.stringify(parsed, (_, value) =>
    typeof value === "string" ? withoutKeyParts(value, secrets) : value,
  );
  return withoutKey(cleaned, secrets.key);
}
