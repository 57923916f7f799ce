import { fileFinder, foldersAbove } from "../diff/paths.ts";
import { type Change, isUnread, type SkippedFile } from "../diff/types.ts";
import type { Answer } from "../findings/types.ts";

/** Whether one changed file was reviewed. It holds only for the content that `fingerprint` identifies. */
export interface FileCoverage {
  path: string;
  fingerprint: string;
  /** `read`: a reviewer of this run finished with it. `carried`: one of an earlier run did. Otherwise why none did. */
  state: "read" | "carried" | SkippedFile["reason"];
  /** A finding in these bytes was fixed by a change to another file, which a later push may undo. */
  isFixedElsewhere?: boolean;
}

/** The record that a verdict rests on: one entry for each changed file. */
export type Coverage = FileCoverage[];

export const NO_CHANGE = "There is no change against the base, so there is nothing to review.";

/** A file that nothing accounts for is on record as not reviewed. */
export function coverageOf(
  { fingerprints, skipped, unchanged }: Change & { unchanged: string[] },
  read: string[],
): Coverage {
  const states = new Map<string, FileCoverage["state"]>([
    ...unchanged.map((path) => [path, "carried"] as const),
    ...read.map((path) => [path, "read"] as const),
    ...skipped.map(({ path, reason }) => [path, reason] as const),
  ]);
  return fingerprints.map(([path, fingerprint]) => ({ path, fingerprint, state: states.get(path) ?? "not reviewed" }));
}

/** Which of the files `given` to an agent it finished: those that its answer lists, or all if it has no list. */
export function finishedPaths({ diffs }: Change, given: string[], { finished }: Answer): string[] {
  if (!finished) return given;
  const findFile = fileFinder(diffs);
  const named = new Set(finished.map((path) => findFile(path)?.path));
  // Bulk deletions and renames are listed by folder in the prompt, so the answer may name their folder.
  const folders = new Set(finished);
  for (const { path, isBrief } of diffs)
    if (isBrief && ["./", ...foldersAbove(path)].some((folder) => folders.has(folder))) named.add(path);
  return given.filter((path) => named.has(path));
}

/** Marks the files in which a finding was fixed, now or earlier, with no change to their own bytes. */
export function withFixedElsewhere(coverage: Coverage, earlier: Coverage, fixed: { path: string }[]): Coverage {
  const fixedPaths = new Set(fixed.map(({ path }) => path));
  const marked = new Map(
    earlier.filter((file) => file.isFixedElsewhere || fixedPaths.has(file.path)).map((file) => [file.path, file]),
  );
  return coverage.map((file) =>
    marked.get(file.path)?.fingerprint === file.fingerprint ? { ...file, isFixedElsewhere: true } : file,
  );
}

export function isRead({ state }: FileCoverage): boolean {
  return state === "read" || state === "carried";
}

export function skippedFiles(coverage: Coverage): SkippedFile[] {
  return coverage.flatMap(({ path, state }) =>
    state === "read" || state === "carried" ? [] : { path, reason: state },
  );
}

/** Files that needed a review and did not get one. */
export function unreadFiles(coverage: Coverage): SkippedFile[] {
  return skippedFiles(coverage).filter(isUnread);
}

export function unreadPaths(coverage: Coverage): Set<string> {
  return new Set(unreadFiles(coverage).map(({ path }) => path));
}

/** The coverage as reports show it. */
export function fileLists(coverage: Coverage): { reviewed: string[]; skipped: SkippedFile[]; unchanged: number } {
  const pathsIn = (wanted: FileCoverage["state"]) =>
    coverage.filter(({ state }) => state === wanted).map(({ path }) => path);
  return { reviewed: pathsIn("read").sort(), skipped: skippedFiles(coverage), unchanged: pathsIn("carried").length };
}
