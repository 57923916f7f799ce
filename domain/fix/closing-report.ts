import { fromCloneRoot } from "../evidence/proof.ts";
import { extractJson } from "../findings/extract-json.ts";
import { storable } from "../markdown/characters.ts";
import type { SentComment } from "../task-comment.ts";

const CLOSING_REPORT = /```json\s*\{\s*"(?:addressed|kept)"[^`]*```\s*$/;

/**
 * Splits a fix agent's final message into its prose, the comments that it says it addressed, among those sent,
 * and the files that it says it keeps on purpose.
 */
export function readClosingReport(text: string, sent: SentComment[]) {
  function listed(key: string): string[] {
    const extracted = extractJson(text, key);
    const list = extracted.ok && extracted.value[key];
    return Array.isArray(list) ? list.filter((item) => typeof item === "string") : [];
  }
  const claimed = listed("addressed");
  return {
    prose: text.replace(CLOSING_REPORT, ""),
    addressed: sent.map(({ id }) => id).filter((id) => claimed.includes(id)),
    kept: listed("kept").map((path) => fromCloneRoot(storable(path))),
  };
}
