import {
  accessSync,
  constants,
  existsSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { fileURLToPath } from "node:url";

function findRoot(folder: string): string {
  if (existsSync(join(folder, "package.json")) || dirname(folder) === folder) return folder;
  return findRoot(dirname(folder));
}

/** The same folder whether this code runs from source or from a bundle in `dist/`. */
export const packageRoot = findRoot(dirname(fileURLToPath(import.meta.url)));

export function assayVersion(): string {
  return JSON.parse(readFileSync(join(packageRoot, "package.json"), "utf8")).version;
}

/** The result of `look`, or `fallback` if the path is missing or out of reach. */
export function orElse<T, Fallback>(look: () => T, fallback: Fallback): T | Fallback {
  try {
    return look();
  } catch {
    return fallback;
  }
}

export function readIfPresent(path: string): string | null {
  return orElse(() => readFileSync(path, "utf8"), null);
}

/** `mode` is one of fs's `R_OK`, `W_OK` and `X_OK`. */
export function canAccess(path: string, mode: number): boolean {
  return orElse(() => accessSync(path, mode), false) !== false;
}

/** Writes a private file so that nobody, and no crash, finds it half written. */
export function replaceFile(path: string, text: string): void {
  writeFileSync(`${path}.new`, text, { mode: 0o600, flush: true });
  renameSync(`${path}.new`, path);
}

export function listIfPresent(folder: string): string[] {
  return orElse(() => readdirSync(folder), []);
}

/** Device and inode, which survive a move but not a copy. Null if the path is missing or unreadable. */
export function inodeOf(path: string): string | null {
  const stats = orElse(() => statSync(path, { bigint: true }), null);
  return stats && `${stats.dev}:${stats.ino}`;
}

/** Relative entries are left out: the working folder may be the repository under review. */
export function pathFolders(): string[] {
  return (process.env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
}

/** The real paths of the programs called `name` in those folders, in order. */
export function findExecutables(name: string, folders: string[] = pathFolders()): string[] {
  const found = folders.map((folder) => join(folder, name)).filter(isExecutable);
  return [...new Set(found.map((path) => realpathSync.native(path)))];
}

function isExecutable(path: string): boolean {
  return canAccess(path, constants.X_OK) && orElse(() => statSync(path).isFile(), false);
}

/** Whether any user may pass through each folder on the way, and run or enter the last part. */
export function isOpenToAll(path: string): boolean {
  if ((statSync(path).mode & constants.S_IXOTH) === 0) return false;
  return dirname(path) === path || isOpenToAll(dirname(path));
}

export async function withTemporaryFolder<T>(
  parent: string,
  use: (folder: string) => Promise<T>,
  prefix = "tmp-",
): Promise<T> {
  const folder = await mkdtemp(join(parent, prefix));
  try {
    return await use(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** For `catch`: turns a missing file into undefined. */
export function ignoreMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code !== "ENOENT") throw error;
}

/** Whether `path` is `folder` or lies under it. */
export function isWithin(path: string, folder: string): boolean {
  return folder === "/" || path === folder || path.startsWith(`${folder}/`);
}

export function findRealPath(path: string): string | undefined {
  return orElse(() => realpathSync.native(path), undefined);
}
