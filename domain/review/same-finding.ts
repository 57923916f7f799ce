import { type DiffLine, numberedLines } from "../diff/lines.ts";
import type { FileDiff } from "../diff/types.ts";
import { lineOn } from "../findings/anchor.ts";
import type { Candidate, Finding, PlacedFinding } from "../findings/types.ts";

const NEARBY_LINES = 10;
const COMMON_WORDS = new Set(
  "the and for that this with when not are was has have its from into but can will".split(" "),
);

const codeOf = (line: DiffLine | undefined) => line?.text.trim();

/** Follows a finding to where its line of code now stands. `isAnchored` is false when that line is gone. */
export function relocate(finding: Finding, diffs: FileDiff[]): { finding: Finding; isAnchored: boolean } {
  const file = diffs.find(({ path }) => path === finding.path) ?? diffs.find(({ oldPath }) => oldPath === finding.path);
  if (!file) return { finding, isAnchored: false };
  const { side, excerpt } = finding;
  const at = excerpt.findIndex((line) => lineOn(side, line) === finding.line);
  const lines = file.hunks.flatMap(numberedLines);
  let best: { shift: number; score: number } | null = null;
  for (const [index, line] of lines.entries()) {
    const number = lineOn(side, line);
    if (number === null || codeOf(line) !== codeOf(excerpt[at])) continue;
    const neighbours = excerpt.filter((old, i) => codeOf(old) === codeOf(lines[index + i - at])).length;
    const shift = number - finding.line;
    const score = neighbours + 1 / (2 + Math.abs(shift));
    if (!best || score > best.score) best = { shift, score };
  }
  return { finding: { ...shifted(finding, best?.shift ?? 0), path: file.path }, isAnchored: best !== null };
}

function shifted(finding: Finding, shift: number): Finding {
  const move = (line: number | null) => (line === null ? null : Math.max(1, line + shift));
  const key = finding.side === "LEFT" ? "oldLine" : "newLine";
  const excerpt = finding.excerpt.map((line) => ({ ...line, [key]: move(line[key]) }));
  return { ...finding, line: finding.line + shift, startLine: move(finding.startLine), excerpt };
}

/** How surely a reported finding is an earlier one told again. Zero means that it is not. */
export function likeness(earlier: ReturnType<typeof relocate>, reported: PlacedFinding): number {
  const { finding, isAnchored } = earlier;
  if (finding.path !== reported.path) return 0;
  // Dismissing a remark must not hide a serious problem that turns up in the same place.
  if (finding.state === "dismissed" && finding.severity !== "blocking" && reported.severity === "blocking") return 0;
  const wording = Math.max(
    overlap(finding.title, reported.title),
    overlap(`${finding.title} ${finding.body}`, `${reported.title} ${reported.body}`),
  );
  const sharesLines =
    finding.side === reported.side &&
    (reported.startLine ?? reported.line) <= finding.line &&
    (finding.startLine ?? finding.line) <= reported.line;
  if (isAnchored && sharesLines) return 1 + wording;
  const isNearby = Math.abs(finding.line - reported.line) <= NEARBY_LINES;
  // While the old line still stands, the same words far from it tell of a second instance.
  if (isNearby ? wording >= 0.3 : !isAnchored && wording >= 0.6) return wording;
  return 0;
}

/** Whether two agents have reported the same problem. */
export function isRepeat(a: Candidate, b: Candidate): boolean {
  const isSamePlace = a.path === b.path && Math.abs(a.line - b.line) <= 2;
  return isSamePlace && overlap(`${a.title} ${a.body}`, `${b.title} ${b.body}`) >= 0.3;
}

function overlap(a: string, b: string): number {
  const [first, second] = [wordsOf(a), wordsOf(b)];
  const shared = [...first].filter((word) => second.has(word)).length;
  return shared === 0 ? 0 : shared / (first.size + second.size - shared);
}

function wordsOf(text: string): Set<string> {
  const words =
    text
      .slice(0, 2000)
      .toLowerCase()
      .match(/[\p{L}\p{N}_]{3,}/gu) ?? [];
  return new Set(words.filter((word) => !COMMON_WORDS.has(word)).map((word) => word.replace(/(ing|ed|es|s)$/, "")));
}
