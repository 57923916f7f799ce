import { groupBy } from "../collections.ts";
import { type DiffLine, diffHeading, numberedLine, numberedLines, oneLine } from "../diff/lines.ts";
import type { FileDiff, Hunk } from "../diff/types.ts";
import { lineOn } from "../findings/anchor.ts";
import type { Finding } from "../findings/types.ts";
import { shorten } from "../markdown/characters.ts";

const MAX_CLAIM_CHARACTERS = 6000;
const MAX_LINE_CHARACTERS = 2000;

export interface ClaimsWithCode {
  /** Only those that there is code for. */
  claims: Finding[];
  /** The numbered lines around them, by file. A line that several claims need is there once. */
  code: string;
}

/** `sources` holds the text at HEAD of the files that have a claim outside the diff. */
export function withCode(findings: Finding[], diffs: FileDiff[], sources: Map<string, string>): ClaimsWithCode {
  const excerpts = new Map<string, string>();
  for (const [path, own] of groupBy(findings, (finding) => finding.path)) {
    const diff = diffs.find((each) => each.path === path);
    const hunks = (diff?.hunks ?? []).map(numberedLines);
    const unchanged = unchangedBlocks(diff?.hunks ?? [], sources.get(path) ?? "");
    const blocks = [...hunks, ...unchanged];
    if (blocks.length === 0) continue;
    const shown = new Set(own.flatMap((finding) => linesAround(finding, blocks)));
    const heading = diff ? diffHeading(diff) : oneLine(`=== ${path} (at HEAD) ===`);
    excerpts.set(path, [heading, ...blocks.flatMap((block) => rowsOf(block, shown))].join("\n"));
  }
  return { claims: findings.filter(({ path }) => excerpts.has(path)), code: [...excerpts.values()].join("\n\n") };
}

/** The stretches of a file before, between and after its hunks. */
function unchangedBlocks(hunks: Hunk[], source: string): DiffLine[][] {
  const texts = source === "" ? [] : source.replace(/\r?\n$/, "").split(/\r?\n/);
  const firstOf = (start: number, count: number) => (count === 0 ? start + 1 : start);
  const blocks: DiffLine[][] = [];
  let [oldLine, newLine] = [1, 1];
  const addUntil = (end: number) =>
    blocks.push(
      texts
        .slice(newLine - 1, end - 1)
        .map((text, at) => ({ kind: "context", oldLine: oldLine + at, newLine: newLine + at, text })),
    );
  for (const { oldStart, oldCount, newStart, newCount } of hunks) {
    addUntil(firstOf(newStart, newCount));
    [oldLine, newLine] = [firstOf(oldStart, oldCount) + oldCount, firstOf(newStart, newCount) + newCount];
  }
  addUntil(texts.length + 1);
  return blocks.filter((block) => block.length > 0);
}

/** A claim on a whole file, or on a line that the file lacks, gets the start of its diff. */
function linesAround({ side, line, startLine }: Finding, blocks: DiffLine[][]): DiffLine[] {
  for (const block of blocks) {
    const last = block.findIndex((each) => lineOn(side, each) === line);
    if (last === -1) continue;
    const first = block.findIndex((each) => lineOn(side, each) === (startLine ?? line));
    return withContext(block, Math.max(0, first), last);
  }
  return withContext(blocks.flat(), 0, 0);
}

/** Takes the range from its last line up, and then lines on either side in turn, for as long as they fit. */
function withContext(lines: DiffLine[], first: number, last: number): DiffLine[] {
  const taken: DiffLine[] = [];
  let [above, below, room] = [last, last + 1, MAX_CLAIM_CHARACTERS];
  for (;;) {
    const goesUp = above >= 0 && (below === lines.length || first - above <= below - last);
    const line = lines[goesUp ? above-- : below++];
    if (!line) return taken;
    room -= rowOf(line).length + 1;
    if (room < 0) return taken;
    taken.push(line);
  }
}

function rowsOf(block: DiffLine[], shown: Set<DiffLine>): string[] {
  return block.flatMap((line, at) => {
    if (!shown.has(line)) return [];
    const previous = block[at - 1];
    return previous && shown.has(previous) ? [rowOf(line)] : ["@@", rowOf(line)];
  });
}

function rowOf(line: DiffLine): string {
  return shorten(numberedLine(line), MAX_LINE_CHARACTERS);
}
