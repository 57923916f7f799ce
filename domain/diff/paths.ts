import { UserError } from "../errors.ts";
import { shorten } from "../markdown/characters.ts";
import type { FileDiff } from "./types.ts";

/** Git sets no limit of its own, and listing the folders above a path costs its length times its depth. */
const MAX_PATH = { characters: 4096, folders: 100 };

export function isPathTooLong(path: string): boolean {
  return path.length > MAX_PATH.characters || path.split("/").length - 1 > MAX_PATH.folders;
}

export function refuseLongPaths(paths: string[]): void {
  const path = paths.find(isPathTooLong);
  if (path === undefined) return;
  throw new UserError(
    `The path ${JSON.stringify(shorten(path, 100))} has over ${MAX_PATH.characters} characters or ${MAX_PATH.folders} folders. Move the file nearer to the root, or leave it out of the change.`,
  );
}

/** From the top down, each with a final slash. */
export function foldersAbove(path: string): string[] {
  return Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index + 1));
}

const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", t: "\t", n: "\n", v: "\v", f: "\f", r: "\r" };

/** Undoes git's C-style quoting of a path. The quotes may be missing, as when a model copies a name from a diff. */
export function unquotePath(written: string): string {
  return unquotePathBytes(written).toString();
}

/** For the file system, where a name need not be UTF-8. */
export function unquotePathBytes(written: string): Buffer {
  const bytes = Buffer.from(written.replace(/^"(.*)"$/s, "$1"))
    .toString("latin1")
    .replace(/\\([0-3][0-7]{2}|.)/g, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
    );
  return Buffer.from(bytes, "latin1");
}

/** The path in a line `diff --git a/PATH b/PATH`. Git must have run without rename detection, so that both are equal. */
export function headerPath(line: string): string {
  const names = line.slice("diff --git ".length);
  const name = names.slice(0, (names.length - 1) / 2);
  return (name.startsWith('"') ? unquotePath(name) : name).slice("a/".length);
}

/** Finds the changed file that a model means, also by its old name or as a diff's header spells it. */
export function fileFinder(files: FileDiff[]): (path: string) => FileDiff | undefined {
  const byName = new Map<string, FileDiff>();
  for (const file of files) if (file.oldPath !== null) byName.set(file.oldPath, file);
  for (const file of files) byName.set(file.path, file);
  return (path) =>
    [path, path.trim(), unquotePath(path)]
      .flatMap((name) => [name, name.replace(/^[ab]\//, "")])
      .map((name) => byName.get(name))
      .find((file) => file !== undefined);
}
