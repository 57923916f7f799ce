import { posix } from "node:path";
import { groupBy } from "../collections.ts";
import { MAX_SHOWN_FILES } from "../diff/abridge.ts";
import { oneLine } from "../diff/lines.ts";
import type { FileDiff } from "../diff/types.ts";
import { pluralize } from "../wording.ts";

const MAX_FOLDERS = 40;
const MAX_NAMES = 200;
const MAX_DEPTH = 6;

const INTRO =
  "These files were deleted, or renamed with no change, and their lines are left out. They are yours to review too: check that nothing still needs them where they were. `git diff --name-status base HEAD -- FOLDER` lists them all, and `git show base:PATH` prints one. In a list of finished files, give their folder, with a final slash.";

/** The files that get a line each in the list of changed files. */
export function listedFiles(diffs: FileDiff[]): FileDiff[] {
  const shown = diffs.filter(({ isBrief }) => !isBrief);
  return diffs.length - shown.length > MAX_SHOWN_FILES ? shown : diffs;
}

/** Accounts for any number of deletions and plain renames in a few kilobytes, by folder. */
export function briefFilesSection(diffs: FileDiff[]): string {
  const files = diffs.filter(({ isBrief }) => isBrief);
  if (files.length === 0) return "";
  let depth = MAX_DEPTH;
  let folders = byFolder(files, depth);
  while (folders.size > MAX_FOLDERS && depth > 0) folders = byFolder(files, --depth);
  const each = Math.floor(MAX_NAMES / folders.size);
  const rows = [...folders].map(([label, inFolder]) => {
    const names = inFolder.map(({ path, oldPath }) => (oldPath === null ? path : `${oldPath} → ${path}`));
    const more = names.length > each ? `, and ${names.length - each} more` : "";
    return oneLine(`* ${pluralize(names.length, "file")} ${label}: ${names.slice(0, each).join(", ")}${more}`);
  });
  return [INTRO, ...rows].join("\n");
}

function byFolder(files: FileDiff[], depth: number): Map<string, FileDiff[]> {
  const folderOf = (path: string) => `${path.split("/").slice(0, -1).slice(0, depth).join("/") || "."}/`;
  // Names are cut from the end, and a new extension can make a file run.
  const keepsExtension = ({ path, oldPath }: FileDiff) =>
    Number(posix.extname(path) === posix.extname(oldPath ?? path));
  return groupBy(
    files.toSorted((a, b) => keepsExtension(a) - keepsExtension(b)),
    ({ path, oldPath }) =>
      oldPath === null ? `deleted in ${folderOf(path)}` : `moved from ${folderOf(oldPath)} to ${folderOf(path)}`,
  );
}
