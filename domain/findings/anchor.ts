import { type DiffLine, numberedLines } from "../diff/lines.ts";
import { parseHunks } from "../diff/parse-patch.ts";
import type { FileDiff } from "../diff/types.ts";
import { shorten, storable } from "../markdown/characters.ts";
import type { SuggestionTarget } from "./suggestion.ts";
import type { Candidate, Side } from "./types.ts";

const CONTEXT_LINES = 2;
const MAX_EXCERPT_LINES = 40;
const MAX_EXCERPT_WIDTH = 500;
const MAX_NEIGHBOURS = 200;
/** Removed lines count too. No suggestion is offered for a range of nearly this many. */
const MAX_TARGET_LINES = 2000;

interface HunkPosition {
  hunk: DiffLine[];
  index: number;
  line: DiffLine;
}

export function lineOn(side: Side, line: DiffLine): number | null {
  return side === "LEFT" ? line.oldLine : line.newLine;
}

/** The lines of one file's diff that can carry a comment. */
export class Anchors {
  private readonly byLine = {
    LEFT: new Map<number | null, HunkPosition>(),
    RIGHT: new Map<number | null, HunkPosition>(),
  };

  constructor(private readonly file: FileDiff) {
    for (const hunk of file.hunks.map(numberedLines)) {
      for (const [index, line] of hunk.entries()) {
        const position = { hunk, index, line };
        if (line.oldLine !== null) this.byLine.LEFT.set(line.oldLine, position);
        if (line.newLine !== null) this.byLine.RIGHT.set(line.newLine, position);
      }
    }
  }

  /** `target` is the new lines that the finding names, when the anchor covers exactly those. Otherwise it is null. */
  find(candidate: Candidate) {
    const asked = this.sideOf(candidate);
    const first = this.byLine[asked].get(candidate.startLine ?? candidate.line);
    const named = this.byLine[asked].get(candidate.line);
    const last = named ?? first;
    if (!last) return null;
    // Forges take a comment on an unchanged line on the right side only.
    const side: Side = last.line.kind === "removed" ? "LEFT" : "RIGHT";
    const exact = first && named && side === asked && first.hunk === last.hunk && first.index <= last.index;
    const start = exact ? first : last;
    // A suggestion for the first line would drop a byte order mark.
    const isReplaceable = side === "RIGHT" && !this.file.noSuggestions && !start.line.text.startsWith("\ufeff");
    return {
      side,
      line: lineOn(side, last.line) ?? candidate.line,
      startLine: start === last ? null : lineOn(side, start.line),
      excerpt: excerpt(start, last),
      target:
        exact && isReplaceable && last.index - start.index < MAX_TARGET_LINES
          ? target(this.file.path, start, last)
          : null,
    };
  }

  sideOf({ side, line }: Candidate): Side {
    if (this.file.status === "deleted") return "LEFT";
    if (this.file.status === "added") return "RIGHT";
    const onlyRemoved = !this.byLine.RIGHT.has(line) && this.byLine.LEFT.get(line)?.line.kind === "removed";
    return side ?? (onlyRemoved ? "LEFT" : "RIGHT");
  }
}

function excerpt(first: HunkPosition, last: HunkPosition): DiffLine[] {
  const end = last.index + 1 + CONTEXT_LINES;
  return last.hunk
    .slice(Math.max(0, first.index - CONTEXT_LINES, end - MAX_EXCERPT_LINES), end)
    .map((line) => ({ ...line, text: storable(shorten(line.text, MAX_EXCERPT_WIDTH)) }));
}

function target(path: string, first: HunkPosition, last: HunkPosition): SuggestionTarget {
  const { hunk } = last;
  const newLines = (from: number, to: number) =>
    hunk
      .slice(Math.max(0, from), to)
      .filter(({ kind }) => kind !== "removed")
      .map(({ text }) => (text.endsWith("\r") ? text.slice(0, -1) : text));
  return {
    path,
    line: last.line.newLine ?? 0,
    before: newLines(first.index - MAX_NEIGHBOURS, first.index),
    replaced: newLines(first.index, last.index + 1),
    after: newLines(last.index + 1, last.index + 1 + MAX_NEIGHBOURS),
    isAtEdge:
      (first.index === 0 && first.line.newLine !== 1) ||
      (last.index === hunk.length - 1 && last.line.kind === "context"),
  };
}

/** Whether one hunk of a file's patch holds all of these lines. */
export function isWithinHunk(patch: string, side: Side, first: number, last: number): boolean {
  return parseHunks(patch).hunks.some((hunk) => {
    const [start, count] = side === "LEFT" ? [hunk.oldStart, hunk.oldCount] : [hunk.newStart, hunk.newCount];
    return start <= first && first <= last && last < start + count;
  });
}
