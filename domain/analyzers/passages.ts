import { type DiffLine, numberedLines } from "../diff/lines.ts";
import type { FileDiff } from "../diff/types.ts";

/** One side of a file's hunks. The host and the jail both count offsets in its `text`. */
export interface Passage {
  path: string;
  lines: DiffLine[];
  text: string;
}

/** The old side is here too: a secret on a removed line is no finding, but an excerpt must not show it. */
export function passagesOf(diffs: FileDiff[]): Passage[] {
  return diffs.flatMap(({ path, hunks }) => {
    const all = hunks.flatMap(numberedLines);
    return (["added", "removed"] as const)
      .filter((side) => all.some(({ kind }) => kind === side))
      .map((side) => {
        const lines = all.filter(({ kind }) => kind === side || kind === "context");
        return { path, lines, text: lines.map(({ text }) => text).join("\n") };
      });
  });
}

export function addedLines({ lines }: Passage): number[] {
  return lines.flatMap(({ kind, newLine }) => (kind === "added" && newLine !== null ? [newLine] : []));
}
