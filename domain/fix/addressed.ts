import { extractJson } from "../findings/extract-json.ts";
import { isObject } from "../spend/json.ts";
import type { SentComment } from "../task-comment.ts";

const CLOSING_REPORT = /```json\s*\{\s*"addressed"[^`]*```\s*$/;

/** Splits a fix agent's last words into its prose and the comments that it says it addressed, among those sent. */
export function readAddressed(text: string, sent: SentComment[]): { prose: string; addressed: string[] } {
  if (sent.length === 0) return { prose: text, addressed: [] };
  const extracted = extractJson(text, "addressed");
  const claimed = extracted.ok && isObject(extracted.value) ? extracted.value.addressed : null;
  const addressed = sent.map(({ id }) => id).filter((id) => Array.isArray(claimed) && claimed.includes(id));
  return { prose: text.replace(CLOSING_REPORT, ""), addressed };
}
