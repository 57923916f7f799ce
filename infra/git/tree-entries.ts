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

export async function changedEntries(
  mirror: Mirror,
  from: string,
  to: string,
  paths: string[] = [],
): Promise<TreeEntry[]> {
  const fields = (await mirror.git([...DIFF_ARGS, "--raw", "-z", "--no-abbrev", from, to, ...onlyPaths(paths)]))
    .split("\0")
    .values();
  const next = (): string => fields.next().value ?? "";
  const entries: TreeEntry[] = [];
  for (let row = next(); row !== ""; row = next()) {
    const [oldMode = "", newMode = "", oldOid = "", newOid = "", letter = ""] = row.slice(1).split(" ");
    const status = STATUSES[letter.charAt(0)] ?? "modified";
    const oldPath = status === "renamed" ? next() : null;
    entries.push({ path: next(), oldPath, status, before: version(oldMode, oldOid), after: version(newMode, newOid) });
  }
  return entries;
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
