import { escapeCharacter } from "../markdown/characters.ts";
import type { FileDiff, Hunk } from "./types.ts";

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

const LINE_BREAKS = /[\n\r\v\f\u0085\u2028\u2029]/g;
const MARKERS = { added: "+", removed: "-", context: " " };

/** Keeps untrusted text on its own line, so that it cannot pose as a part of the prompt. */
export function oneLine(text: string): string {
  return text.replace(LINE_BREAKS, escapeCharacter);
}

export function numberedDiff(file: FileDiff): string {
  const hunks = file.hunks.map((hunk) => ["@@", ...numberedLines(hunk).map(numberedLine)].join("\n"));
  return [diffHeading(file), ...hunks].join("\n");
}

export function diffHeading(file: FileDiff): string {
  const status = file.oldPath === null ? file.status : `renamed from ${file.oldPath}`;
  return oneLine(`=== ${file.path} (${[status, ...file.notes].join("; ")}) ===`);
}

export function numberedLine(line: DiffLine): string {
  return `${MARKERS[line.kind]}${line.newLine ?? line.oldLine}| ${oneLine(line.text)}`;
}
