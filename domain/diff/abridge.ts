import { posix } from "node:path";
import { foldersAbove } from "./paths.ts";
import type { FileDiff } from "./types.ts";

/** Up to this many deletions, and this many plain renames, are each shown as any other file is. */
export const MAX_SHOWN_FILES = 20;
const MAX_DELETED_CHARACTERS = { ofFew: 200_000, ofMany: 40_000 };

/**
 * Which deleted or renamed files to show in full. Those with the fewest such neighbours come first: a check that is deleted
 * together with a vendored library matters more than the library.
 */
export function pathsToShow(paths: string[]): string[] {
  const counts = new Map<string, number>();
  // Without a final slash, a folder counts only the files directly in it.
  const keysOf = (path: string) => [posix.dirname(path), ...foldersAbove(path)];
  for (const key of paths.flatMap(keysOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return paths
    .map((path) => ({ path, crowds: keysOf(path).map((key) => counts.get(key) ?? 0) }))
    .filter(({ crowds: [siblings = 0] }) => siblings <= MAX_SHOWN_FILES)
    .map(({ path, crowds }) => ({ path, crowd: crowds.reduce((sum, count) => sum + count) }))
    .sort((a, b) => a.crowd - b.crowd)
    .slice(0, MAX_SHOWN_FILES)
    .map(({ path }) => path);
}

/** Marks what the prompt lists without lines: deletions that are not in `toShow` or do not fit, and bulk renames. */
export function abridge(diffs: FileDiff[], toShow: string[]): FileDiff[] {
  const deleted = new Map(diffs.filter(({ status }) => status === "deleted").map((file) => [file.path, file]));
  let room = deleted.size > MAX_SHOWN_FILES ? MAX_DELETED_CHARACTERS.ofMany : MAX_DELETED_CHARACTERS.ofFew;
  for (const path of toShow) {
    const size = deleted.get(path)?.hunks.reduce((sum, { lines }) => sum + lines.join("\n").length, 0) ?? 0;
    if (size > room) continue;
    room -= size;
    deleted.delete(path);
  }
  const moved = diffs.filter(({ status, hunks, notes }) => status === "renamed" && hunks.length + notes.length === 0);
  const shown = new Set(pathsToShow(moved.map(({ path }) => path)));
  const brief = new Set([...deleted.values(), ...moved.filter(({ path }) => !shown.has(path))]);
  return diffs.map((file) => (brief.has(file) ? briefDiff(file) : file));
}

export function briefDiff({ path, oldPath, status }: Pick<FileDiff, "path" | "oldPath" | "status">): FileDiff {
  return { path, oldPath, status, notes: [], hunks: [], isBrief: true };
}
