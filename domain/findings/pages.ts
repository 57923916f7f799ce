import { packIntoBins } from "../collections.ts";
import type { Finding } from "./types.ts";

export const FINDINGS_PAGE = { count: 200, characters: 300_000 };

const lengthOf = ({ title, body, suggestion, excerpt }: Finding) =>
  excerpt.reduce((sum, { text }) => sum + text.length, title.length + body.length + (suggestion?.length ?? 0));

/** Splits findings into what one page can show. If that takes several, those that are open and blocking come first. */
export function findingPages(findings: Finding[]): Finding[][] {
  const rank = ({ state, severity }: Finding) => (state !== "open" ? 2 : severity === "blocking" ? 0 : 1);
  const ranked = findings.toSorted((a, b) => rank(a) - rank(b));
  const pages = packIntoBins(ranked, lengthOf, FINDINGS_PAGE.characters, FINDINGS_PAGE.count);
  return pages.length > 1 ? pages : [findings];
}
