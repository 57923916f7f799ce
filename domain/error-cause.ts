import { isObject, parseJson } from "./json.ts";

const MAX_DEPTH = 12;

/**
 * The message of a provider's error, unwrapped from Gemini's list, OpenRouter's `metadata.raw`, JSON inside
 * a message, or the list of faulty fields that Mistral and vLLM give. Empty when it has none.
 */
export function causeOf(error: unknown, depth = 0): string {
  if (depth > MAX_DEPTH) return "";
  const inner = (value: unknown) => causeOf(value, depth + 1);
  if (typeof error === "string") return (/^\s*[[{]/.test(error) && inner(parseJson(error))) || error.trim();
  if (Array.isArray(error)) return error.map(inner).filter(Boolean).join("; ");
  if (!isObject(error)) return "";
  const own = inner(error.message ?? error.msg) || inner(error.detail);
  const place = Array.isArray(error.loc) ? error.loc.filter((key) => typeof key !== "object").join(".") : "";
  const wrapped = isObject(error.metadata) ? inner(error.metadata.raw) : "";
  const nested = inner(error.error);
  return (isObject(error.error) && nested) || [place, own || nested, wrapped].filter(Boolean).join(": ");
}
