import { readBoolean, readId, readText } from "../findings/candidate.ts";
import { extractJson } from "../findings/extract-json.ts";
import type { PlacedFinding } from "../findings/types.ts";
import { isObject } from "../json.ts";
import { shorten } from "../markdown/characters.ts";

export interface ClaimVerdict {
  id: string;
  holds: boolean;
  /** Plain text. */
  reason: string;
}

/** A verdict, tied to its finding by content, since ids are given out only when a review is posted. */
export interface Judgement extends Omit<ClaimVerdict, "id"> {
  key: string;
}

export interface RefutedFinding extends Pick<PlacedFinding, "path" | "line" | "severity" | "title" | "body"> {
  reason: string;
}

export function keyOfFinding({ path, line, side, severity, title, body }: PlacedFinding): string {
  return JSON.stringify([path, line, side, severity, title, body]);
}

/** Null when the answer is unusable. A refutation counts only with a reason, and not beside a verdict that it holds. */
export function parseVerdicts(text: string): ClaimVerdict[] | null {
  const extracted = extractJson(text, "verdicts");
  if (!extracted.ok || !Array.isArray(extracted.value.verdicts)) return null;
  const verdicts = extracted.value.verdicts.filter(isObject).flatMap((entry) => {
    const id = readId(entry.id);
    const holds = readBoolean(entry.holds);
    const reason = shorten(readText(entry.reason).trim(), 2000);
    return id && holds !== null && (holds || reason !== "") ? [{ id, holds, reason }] : [];
  });
  const holding = new Set(verdicts.filter(({ holds }) => holds).map(({ id }) => id));
  return verdicts.filter(({ id, holds }) => holds || !holding.has(id));
}
