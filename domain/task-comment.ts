import { extractJson } from "./findings/extract-json.ts";
import { storable } from "./markdown/characters.ts";

export const COMMENT_STATUSES = ["draft", "addressed"] as const;
export type CommentStatus = (typeof COMMENT_STATUSES)[number];

/** A comment as it read when it was sent to an agent. Later edits do not reach the run. */
export interface SentComment {
  id: string;
  author: string;
  path: string;
  startIndex: number;
  endIndex: number;
  anchorContent: string;
  body: string;
}

const CLOSING_REPORT = /```json\s*\{\s*"(?:addressed|kept)"[^`]*```\s*$/;

/** Splits a fix agent's final message into its prose and the comments that it says it addressed, among those sent. */
export function readAddressed(text: string, sent: SentComment[]): { prose: string; addressed: string[] } {
  if (sent.length === 0) return { prose: text, addressed: [] };
  const extracted = extractJson(text, "addressed");
  const claimed = extracted.ok && extracted.value.addressed;
  const addressed = sent.map(({ id }) => id).filter((id) => Array.isArray(claimed) && claimed.includes(id));
  return { prose: text.replace(CLOSING_REPORT, ""), addressed };
}

/** The same for the files that it says it keeps on purpose, which are in the same closing report. */
export function readKept(text: string): { prose: string; kept: string[] } {
  const extracted = extractJson(text, "kept");
  const claimed = extracted.ok && extracted.value.kept;
  if (!Array.isArray(claimed)) return { prose: text, kept: [] };
  const kept = claimed.flatMap((path) =>
    typeof path === "string" ? storable(path).replace(/^(\.|\/repo)\//, "") : [],
  );
  return { prose: text.replace(CLOSING_REPORT, ""), kept };
}
