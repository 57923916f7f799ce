import type { Hunk } from "./types.ts";

export interface DiffLine {
  kind: "context" | "added" | "removed";
  oldLine: number | null;
  newLine: number | null;
  text: string;
}

export function numberedLines(hunk: Hunk): DiffLine[] {
  let oldLine = hunk.oldStart;
  let newLine = hunk.newStart;
  return hunk.lines.map((line) => {
    const text = line.slice(1);
    if (line.startsWith("+")) return { kind: "added", oldLine: null, newLine: newLine++, text };
    if (line.startsWith("-")) return { kind: "removed", oldLine: oldLine++, newLine: null, text };
    return { kind: "context", oldLine: oldLine++, newLine: newLine++, text };
  });
}
