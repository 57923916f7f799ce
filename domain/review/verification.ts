import { type OfferedProof, readProof } from "../evidence/proof.ts";
import { readBoolean, readId, readText } from "../findings/candidate.ts";
import { extractJson } from "../findings/extract-json.ts";
import type { Finding, PlacedFinding } from "../findings/types.ts";
import { isObject } from "../json.ts";
import { shorten } from "../markdown/characters.ts";

export interface ClaimVerdict {
  id: string;
  holds: boolean;
  /** Plain text. */
  reason: string;
  proof?: OfferedProof;
  /** Set when the verifier was cut short by its budget or its time, and so may have had no room for a proof. */
  isHurried?: true;
}

/** A verdict, tied to its finding by content, since ids are given out only when a review is posted. */
export interface Judgement extends Omit<ClaimVerdict, "id"> {
  key: string;
  /** Beside a proof: the place and the suggestion of its finding. */
  claim?: Pick<PlacedFinding, "path" | "startLine" | "line" | "suggestion">;
}

/** Each claim's first verdict, in the order of the claims. */
export function judgementsOf(claims: Finding[], verdicts: ClaimVerdict[]): Judgement[] {
  return claims.flatMap((claim) => {
    const verdict = verdicts.find(({ id }) => id === claim.id);
    if (!verdict) return [];
    const { id: _, ...said } = verdict;
    const { path, startLine, line, suggestion } = claim;
    return [{ ...said, key: keyOfFinding(claim), ...(said.proof && { claim: { path, startLine, line, suggestion } }) }];
  });
}

/** Those of a verifier's outcome that have a proof to run. */
export function judgementsWithProofs(outcome: object | undefined) {
  const { judgements = [] }: { judgements?: Judgement[] } = outcome ?? {};
  return judgements.flatMap(({ key, proof, claim }) => (proof && claim ? [{ key, proof, claim }] : []));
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
    const proof = holds && readProof(entry.proof);
    const extras = { ...(proof && { proof }), ...(extracted.value.hurried === true && { isHurried: true as const }) };
    return id && holds !== null && (holds || reason !== "") ? [{ id, holds, reason, ...extras }] : [];
  });
  const holding = new Set(verdicts.filter(({ holds }) => holds).map(({ id }) => id));
  return verdicts.filter(({ id, holds }) => holds || !holding.has(id));
}
