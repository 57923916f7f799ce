import { groupBy, itemsAround } from "../collections.ts";
import { type DiffLine, numberedLines } from "../diff/lines.ts";
import { fileFinder } from "../diff/paths.ts";
import type { FileDiff } from "../diff/types.ts";
import { lineOn } from "../findings/anchor.ts";
import type { Finding, Side } from "../findings/types.ts";

/** Of a line that its file repeats, such as `}`, so many copies on either side of a finding are considered. */
const MAX_COPIES = 200;

/** A finding of an earlier review, where it now stands. `isAnchored` is false when its line of code is gone. */
export interface Relocated {
  finding: Finding;
  isAnchored: boolean;
}

export const codeOf = (line: DiffLine) => line.text.replace(/\s+/g, "");

/** Follows findings to where their lines of code are in these diffs. */
export function relocator(diffs: FileDiff[]): (finding: Finding) => Relocated {
  const findFile = fileFinder(diffs);
  const indexes = new Map<FileDiff, ReturnType<typeof indexLines>>();
  return (finding) => {
    const { path, side, excerpt } = finding;
    const file = findFile(path);
    if (!file || (file.path !== path && file.oldPath !== path)) return { finding, isAnchored: false };
    const { lines, code, copies } = indexes.get(file) ?? indexLines(file);
    indexes.set(file, { lines, code, copies });
    const at = excerpt.findIndex((line) => lineOn(side, line) === finding.line);
    const wanted = excerpt.map(codeOf);
    const copiesOf = (i: number) => copies[side].get(wanted[i]) ?? [];
    // After a long move, the right copy is not among the nearest. The rarest line that was shown with it leads there.
    const [rarest = at] = [...wanted.keys()]
      .filter((i) => copiesOf(i).length > 0)
      .sort((a, b) => copiesOf(a).length - copiesOf(b).length);
    const places = [at, rarest].flatMap((i) =>
      itemsAround(copiesOf(i), MAX_COPIES, ({ number }) => number < finding.line).map(({ index }) => index + at - i),
    );
    let best: { shift: number; score: number } | null = null;
    for (const index of new Set(places)) {
      const line = lines[index];
      const number = line && code[index] === wanted[at] && lineOn(side, line);
      if (!number) continue;
      const neighbours = wanted.filter((old, i) => old === code[index + i - at]).length;
      const shift = number - finding.line;
      const score = neighbours + 1 / (2 + Math.abs(shift));
      if (!best || score > best.score) best = { shift, score };
    }
    return { finding: { ...shifted(finding, best?.shift ?? 0), path: file.path }, isAnchored: best !== null };
  };
}

/** The code of each line of a diff, and where on either side each piece of code stands. */
function indexLines(file: FileDiff) {
  const lines = file.hunks.flatMap(numberedLines);
  const code = lines.map(codeOf);
  const copiesOn = (side: Side) =>
    groupBy(
      lines.map((line, index) => ({ index, number: lineOn(side, line) ?? 0 })).filter(({ number }) => number > 0),
      ({ index }) => code[index],
    );
  return { lines, code, copies: { LEFT: copiesOn("LEFT"), RIGHT: copiesOn("RIGHT") } };
}

function shifted(finding: Finding, shift: number): Finding {
  const move = (line: number | null) => (line === null ? null : Math.max(1, line + shift));
  const key = finding.side === "LEFT" ? "oldLine" : "newLine";
  const excerpt = finding.excerpt.map((line) => ({ ...line, [key]: move(line[key]) }));
  return { ...finding, line: finding.line + shift, startLine: move(finding.startLine), excerpt };
}
