import type { FileStatus } from "../../domain/diff/types.ts";
import type { Mirror } from "./mirror.ts";

export interface FileVersion {
  mode: string;
  oid: string;
}

/** One changed file. A side is null where the file does not exist. */
export interface TreeEntry {
  path: string;
  oldPath: string | null;
  status: FileStatus;
  before: FileVersion | null;
  after: FileVersion | null;
}

export const MODES = { plain: "100644", executable: "100755", symlink: "120000", submodule: "160000" };

/** Shared by the listing and the patch, which must name the same files in the same order. */
export const DIFF_ARGS = ["diff-tree", "-r", "--find-renames", "-l2000", "--ignore-submodules=none"];

const STATUSES: Record<string, FileStatus> = { A: "added", D: "deleted", R: "renamed" };

/** Limits a diff to these paths. None means all. */
export const onlyPaths = (paths: string[]) => ["--", ...paths.map((path) => `:(literal)${path}`)];

/** A row of `diff-tree --raw -z`: both modes, both ids, the status, a rename's old path, and the path. */
const RAW_ROW = /:(\d+) (\d+) (\w+) (\w+) ([A-Z])(?:\d+\0([^\0]*))?\0([^\0]*)\0/g;

/** `from` and `to` are ids of commits or trees. */
export async function changedEntries(mirror: Mirror, from: string, to: string, paths: string[] = []) {
  const args = [...DIFF_ARGS, "--raw", "-z", "--no-abbrev", from, to, ...onlyPaths(paths)];
  const listing = await mirror.cached(args, () => mirror.git(args));
  return [...listing.matchAll(RAW_ROW)].map((row): TreeEntry => {
    const [, oldMode = "", newMode = "", oldOid = "", newOid = "", letter = "", oldPath = null, path = ""] = row;
    const status = STATUSES[letter] ?? "modified";
    return { path, oldPath, status, before: version(oldMode, oldOid), after: version(newMode, newOid) };
  });
}

/** The paths that differ, with a rename as both of its names. `args` are the two ends, with any flags and pathspecs. */
export async function changedPaths(repository: { git(args: string[]): Promise<string> }, ...args: string[]) {
  return (await repository.git(["diff-tree", "-r", "-z", "--name-only", ...args])).split("\0").filter(Boolean);
}

export function isBlob(version: FileVersion | null): version is FileVersion {
  return version !== null && version.mode !== MODES.submodule;
}

export function namesOf(entry: Pick<TreeEntry, "path" | "oldPath">): string[] {
  return entry.oldPath === null ? [entry.path] : [entry.oldPath, entry.path];
}

/** True when a file became a link or a submodule, or the reverse. */
export function changesType({ before, after }: TreeEntry): boolean {
  return before !== null && after !== null && before.mode.slice(0, 2) !== after.mode.slice(0, 2);
}

function version(mode: string, oid: string): FileVersion | null {
  return mode === "000000" ? null : { mode, oid };
}
