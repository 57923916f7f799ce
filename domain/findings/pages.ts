import { packIntoBins } from "../collections.ts";
import { byHand } from "../evidence/by-hand.ts";
import { type Evidence, reproducedFirst } from "../evidence/types.ts";
import { byImportance } from "./place.ts";
import type { Finding } from "./types.ts";

export const FINDINGS_PAGE = { count: 200, characters: 300_000 };

const proofLength = (evidence: Evidence | undefined) =>
  evidence ? JSON.stringify(evidence).length + (byHand(evidence)?.script.length ?? 0) : 0;

const lengthOf = ({ title, body, suggestion, excerpt, evidence }: Finding) =>
  excerpt.reduce((sum, { text }) => sum + text.length, title.length + body.length + (suggestion?.length ?? 0)) +
  proofLength(evidence);

/** Splits findings into what one page can show. If that takes several, those that are open and important come first. */
export function findingPages(findings: Finding[]): Finding[][] {
  const isOpen = ({ state }: Finding) => state === "open";
  const ranked = [...findings.filter(isOpen).sort(byImportance), ...findings.filter((each) => !isOpen(each))];
  const pages = packIntoBins(ranked, lengthOf, FINDINGS_PAGE.characters, FINDINGS_PAGE.count);
  return pages.length > 1 ? pages : [findings.toSorted(reproducedFirst)];
}
