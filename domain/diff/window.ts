import { setImmediate } from "node:timers/promises";
import { parseHunks } from "./parse-patch.ts";
import type { FileDiff, Hunk } from "./types.ts";

/** The lines of a diff from the index `start`, until either limit is reached. */
export interface WindowBounds {
  start: number;
  lines: number;
  characters: number;
}

/** A diff for a page, which may hold only some of the hunks. The counts are of the whole diff. */
export type ShownDiff = FileDiff & { added: number; removed: number };

/** `left` is how many lines come after the window. */
export type DiffWindow = Pick<ShownDiff, "hunks" | "notes" | "added" | "removed"> & { left: number };

/** A page cuts longer lines. */
export const MAX_LINE_CHARACTERS = 2000;
const MAX_CHARACTERS_FOR_NOTES = 100_000;
const LINES_BETWEEN_YIELDS = 50_000;

/** Reads part of one file's diff, and only counts the rest, so that millions of lines take no memory. */
export async function readDiffWindow(patch: string, window: WindowBounds): Promise<DiffWindow> {
  const { notes } = parseHunks(patch.slice(0, patch.lastIndexOf("\n", MAX_CHARACTERS_FOR_NOTES) + 1));
  const result: DiffWindow = { hunks: [], notes, added: 0, removed: 0, left: 0 };
  let { lines, characters } = window;
  let [index, oldLine, newLine] = [0, 0, 0];
  let header: string | undefined;
  let hunk: Hunk | undefined;
  for (let at = 0, end = 0; at < patch.length; at = end + 1) {
    end = patch.indexOf("\n", at);
    if (end === -1) end = patch.length;
    const marker = patch[at];
    if (marker === "@") [header, hunk, oldLine, newLine] = [patch.slice(at, end), undefined, 0, 0];
    if (header === undefined || (marker !== "+" && marker !== "-" && marker !== " ")) continue;

    if (lines <= 0 || characters <= 0) result.left++;
    else if (index >= window.start) {
      if (!hunk) {
        const [{ oldStart = 0, newStart = 0 } = {}] = parseHunks(header).hunks;
        hunk = { oldStart: oldStart + oldLine, oldCount: 0, newStart: newStart + newLine, newCount: 0, lines: [] };
        result.hunks.push(hunk);
      }
      // One character more than is shown, so that the page can tell that the line was cut.
      const text = patch.slice(at, Math.min(patch[end - 1] === "\r" ? end - 1 : end, at + MAX_LINE_CHARACTERS + 2));
      hunk.lines.push(text);
      hunk.oldCount += Number(marker !== "+");
      hunk.newCount += Number(marker !== "-");
      lines--;
      characters -= text.length;
    }
    if (marker === "+") result.added++;
    else oldLine++;
    if (marker === "-") result.removed++;
    else newLine++;
    if (++index % LINES_BETWEEN_YIELDS === 0) await setImmediate();
  }
  return result;
}
