import { fileFinder } from "../diff/paths.ts";
import type { FileDiff } from "../diff/types.ts";
import { reproducedFirst } from "../evidence/types.ts";
import { maxLengthEach, storable, truncateWithNotice } from "../markdown/characters.ts";
import { batchCleaner, cleanTitle } from "../markdown/clean.ts";
import { paragraphs } from "../wording.ts";
import { Anchors } from "./anchor.ts";
import { suggestedCode, toApplicableSuggestion } from "./suggestion.ts";
import type { Candidate, PlacedFinding } from "./types.ts";

const MAX_INLINE = 25;

/** Cleans each of an answer's `count` findings, and anchors it in the diff. */
export function findingPlacer(files: FileDiff[], count: number): (candidate: Candidate) => PlacedFinding {
  const findFile = fileFinder(files);
  const anchorsByFile = new Map<FileDiff, Anchors>();
  const clean = batchCleaner(count);

  return (candidate) => {
    const file = findFile(candidate.path);
    if (file && !anchorsByFile.has(file)) anchorsByFile.set(file, new Anchors(file));
    const anchors = file && anchorsByFile.get(file);
    const anchor = anchors?.find(candidate) ?? null;
    const proposed = candidate.suggestion?.trim()
      ? candidate.suggestion.replaceAll("\r\n", "\n").replace(/\n$/, "")
      : null;
    const suggestion = proposed !== null && anchor?.target ? toApplicableSuggestion(proposed, anchor.target) : null;
    const unapplied =
      proposed !== null && suggestion === null ? suggestedCode(truncateWithNotice(proposed, maxLengthEach(count))) : "";
    const ownStart = candidate.startLine !== null && candidate.startLine < candidate.line ? candidate.startLine : null;
    return {
      path: storable(file?.path ?? candidate.path),
      line: anchor?.line ?? candidate.line,
      startLine: anchor ? anchor.startLine : ownStart,
      side: anchor?.side ?? anchors?.sideOf(candidate) ?? "RIGHT",
      severity: candidate.severity,
      title: cleanTitle(candidate.title) || "Untitled finding",
      body: paragraphs(clean(candidate.body), unapplied),
      suggestion,
      inline: anchor !== null,
      excerpt: anchor?.excerpt ?? [],
    };
  };
}

/** Leaves at most `MAX_INLINE` findings inline, the most important first. The order is kept. */
export function capInline(findings: PlacedFinding[]): PlacedFinding[] {
  const ranked = findings.filter(({ inline }) => inline).sort(byImportance);
  const overflow = new Set(ranked.slice(MAX_INLINE));
  return findings.map((finding) => (overflow.has(finding) ? { ...finding, inline: false } : finding));
}

/** Reproduced findings come first, then blocking ones. */
export function byImportance(a: PlacedFinding, b: PlacedFinding): number {
  return reproducedFirst(a, b) || bySeverity(a, b);
}

export function bySeverity(a: Pick<Candidate, "severity">, b: Pick<Candidate, "severity">): number {
  return Number(b.severity === "blocking") - Number(a.severity === "blocking");
}
