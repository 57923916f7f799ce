import { numberedLines } from "../diff/lines.ts";
import type { FileDiff, Hunk } from "../diff/types.ts";

const LINE_BREAKS = /[\n\r\v\f\u0085\u2028\u2029]/g;
const MARKERS = { added: "+", removed: "-", context: " " };

/** Keeps untrusted text on its own line, so that it cannot pose as a part of the prompt. */
export function oneLine(text: string): string {
  return text.replace(LINE_BREAKS, (char) =>
    char === "\n" ? "\\n" : `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function numberedDiff(file: FileDiff): string {
  const status = file.oldPath === null ? file.status : `renamed from ${file.oldPath}`;
  const heading = oneLine(`=== ${file.path} (${[status, ...file.notes].join("; ")}) ===`);
  return [heading, ...file.hunks.map(numberedHunk)].join("\n");
}

function numberedHunk(hunk: Hunk): string {
  const lines = numberedLines(hunk).map(
    (line) => `${MARKERS[line.kind]}${line.newLine ?? line.oldLine}| ${oneLine(line.text)}`,
  );
  return ["@@", ...lines].join("\n");
}
