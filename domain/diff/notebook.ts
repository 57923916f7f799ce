import { isJson } from "../json.ts";
import { numberedLines } from "./lines.ts";
import type { Hunk } from "./types.ts";

/** What running a notebook, or pasting an image into it, writes. `*` is any item of a list. */
const OUTPUT_KEYS = new Set([
  "cells.*.outputs",
  "cells.*.execution_count",
  "cells.*.attachments",
  "metadata.widgets",
  "worksheets.*.cells.*.outputs",
  "worksheets.*.cells.*.prompt_number",
]);
const MAX_KEY_DEPTH = 5;
/** Longer than any of the names above. A key is read again for each one below it. */
const MAX_KEY_LENGTH = 20;
const JSON_TOKEN = /"[^"]*"|[[\]{},:]/g;

export function hasNotebookName(path: string): boolean {
  return /\.ipynb$/i.test(path);
}

/**
 * The lines of a Jupyter notebook at their real positions, with null for each that holds only output.
 * Null if the text is not JSON.
 */
export function linesWithoutOutputs(text: string): (string | null)[] | null {
  if (!isJson(text)) return null;
  let kept = "";
  let from = 0;
  for (const [start, end] of outputRanges(text)) {
    // JSON has no raw NUL, so one can mark each line that lost something.
    kept += `${text.slice(from, start)}\0${text.slice(start, end).replace(/[^\n]+/g, "\0")}`;
    from = end;
  }
  return (kept + text.slice(from))
    .split(/\r?\n/)
    .map((line) => (/^[\s,]*\0[\s,\0]*$/.test(line) ? null : line.replace(/\0+/g, "…")));
}

/** Cuts the hunks around the lines that are null, so that the others keep their numbers. */
export function hunksWithoutOutputs(hunks: Hunk[], before: (string | null)[], after: (string | null)[]): Hunk[] {
  const parts: Hunk[] = [];
  for (const hunk of hunks) {
    let part: Hunk | null = null;
    let { oldStart, newStart } = hunk;
    for (const [index, { oldLine, newLine }] of numberedLines(hunk).entries()) {
      const text = newLine === null ? before[(oldLine ?? 0) - 1] : after[newLine - 1];
      if (text === null) part = null;
      else {
        part ??= { oldStart, oldCount: 0, newStart, newCount: 0, lines: [] };
        if (part.lines.length === 0) parts.push(part);
        part.lines.push(`${hunk.lines[index]?.charAt(0)}${text ?? ""}`);
        part.oldCount += Number(oldLine !== null);
        part.newCount += Number(newLine !== null);
      }
      oldStart += Number(oldLine !== null);
      newStart += Number(newLine !== null);
    }
  }
  return parts.filter(({ lines }) => lines.some((line) => !line.startsWith(" ")));
}

/** From the start of each output's key to the end of its value. */
function outputRanges(text: string): [start: number, end: number][] {
  const ranges: [number, number][] = [];
  const keys: string[] = [];
  let lastString = { text: "", index: 0 };
  let open = null as { start: number; depth: number } | null;
  // A pattern that knew escapes would overflow the stack on a long output.
  const unescaped = text.replace(/\\./g, "__");
  for (const { 0: token, index } of unescaped.matchAll(JSON_TOKEN)) {
    if (open?.depth === keys.length && (token === "," || token === "}")) {
      ranges.push([open.start, open.start + text.slice(open.start, index).trimEnd().length]);
      open = null;
    }
    if (token === "{" || token === "[") keys.push("*");
    else if (token === "}" || token === "]") keys.pop();
    else if (token.startsWith('"')) lastString = { text: token, index };
    else if (token === ":" && !open && keys.length <= MAX_KEY_DEPTH) {
      keys[keys.length - 1] = lastString.text.slice(1, -1).slice(0, MAX_KEY_LENGTH).replace(/[.*]/g, "_");
      if (OUTPUT_KEYS.has(keys.join("."))) open = { start: lastString.index, depth: keys.length };
    }
  }
  return ranges;
}
