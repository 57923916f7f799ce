import { hash } from "node:crypto";
import { abridge, pathsToShow } from "../../domain/diff/abridge.ts";
import { hasBuiltName, isLockFile } from "../../domain/diff/file-kinds.ts";
import type { Change, FileDiff, SkippedFile } from "../../domain/diff/types.ts";
import { configuresReview } from "../../domain/review/withheld.ts";
import { markedPaths } from "./attributes.ts";
import { changedFiles } from "./changed-files.ts";
import type { Mirror } from "./mirror.ts";
import { readDiff } from "./read-diff.ts";
import { MODES, namesOf, type TreeEntry } from "./tree-entries.ts";

const MAX_HELD_CHARACTERS = 32_000_000;
const NEVER_REVIEWED = "reviews skipped it under its old name, so read all of it";

/** Reads the diff from the merge base. What may be skipped is decided by the base branch and the content alone. */
export async function readChange(
  mirror: Mirror,
  commits: { base: string; mergeBase: string; head: string },
  entries: TreeEntry[],
  isExcluded: (path: string) => boolean,
  steersReviews: (path: string) => Promise<boolean> = async () => false,
  /** The only files that are wanted, by their old or new names. */
  selected?: Set<string>,
): Promise<Change> {
  const marked = await markedPaths(mirror, commits.base, entries.flatMap(namesOf));
  const byName = new Map(entries.map((entry) => [entry, skipByName(entry, marked.generated, isExcluded)]));
  for (const [entry, reason] of byName) {
    if (selected && !namesOf(entry).some((name) => selected.has(name))) byName.set(entry, "not selected");
    else if (reason === "generated" || reason === "excluded")
      for (const name of namesOf(entry)) if (await steersReviews(name)) byName.set(entry, null);
  }
  const needsContent = (entry: TreeEntry) => byName.get(entry) === null;
  const deleted = entries.filter((entry) => entry.status === "deleted" && needsContent(entry));
  const toShow = pathsToShow(deleted.map(({ path }) => path));
  const wasSkipped = (name: string) =>
    isLockFile(name) || hasBuiltName(name) || marked.generated.has(name) || isExcluded(name);
  const diffs: FileDiff[] = [];
  const skipped: SkippedFile[] = [];
  let room = MAX_HELD_CHARACTERS;
  for await (const file of changedFiles(mirror, { from: commits.mergeBase, to: commits.head, entries }, needsContent)) {
    const { entry } = file;
    const diff = byName.get(entry) ?? (await readDiff(mirror, file, marked, toShow.includes(entry.path)));
    const size = typeof diff === "string" ? 0 : charactersIn(diff);
    if (typeof diff === "string" || size > room) {
      skipped.push({ path: entry.path, reason: typeof diff === "string" ? diff : "too large" });
      continue;
    }
    room -= size;
    const renameNotes = entry.oldPath !== null && wasSkipped(entry.oldPath) ? [NEVER_REVIEWED] : [];
    diffs.push({ ...diff, notes: [...modeNotes(entry), ...diff.notes, ...renameNotes] });
  }
  return {
    diffs: abridge(diffs, toShow),
    skipped,
    fingerprints: entries.map((entry) => [entry.path, fingerprint(entry)]),
  };
}

function skipByName(
  entry: TreeEntry,
  generated: Set<string>,
  isExcluded: (path: string) => boolean,
): SkippedFile["reason"] | null {
  const modes = [entry.before, entry.after].flatMap((version) => version?.mode ?? []);
  // Both names must qualify, or a rename could carry a file out of review.
  const names = namesOf(entry);
  if (modes.every((mode) => mode === MODES.submodule)) return "submodule";
  if (names.every(isLockFile) && modes.every((mode) => mode === MODES.plain)) return "lock file";
  if (names.some(configuresReview)) return null;
  if (names.every((name) => generated.has(name))) return "generated";
  return names.every(isExcluded) ? "excluded" : null;
}

function charactersIn({ hunks }: FileDiff): number {
  return hunks.flatMap(({ lines }) => lines).reduce((sum, line) => sum + line.length + 1, 0);
}

function modeNotes({ before, after }: TreeEntry): string[] {
  if (after === null) return [];
  const notes = after.mode === MODES.symlink ? ["a symbolic link"] : [];
  if (before === null) return after.mode === MODES.executable ? ["executable"] : notes;
  return before.mode === after.mode ? notes : [...notes, `mode ${before.mode} became ${after.mode}`];
}

/** Git's ids are of the raw bytes, so no decoding or choice of context can make two versions look alike. */
export function fingerprint({ oldPath, before, after }: TreeEntry): string {
  return hash("sha256", JSON.stringify([oldPath, before, after]), "base64url");
}
