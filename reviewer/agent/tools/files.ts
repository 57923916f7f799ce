import { readFile, stat } from "node:fs/promises";
import { posix, resolve } from "node:path";
import { commitOf, git } from "./git.ts";
import type { ToolContext } from "./tool.ts";

const MAX_FILE_BYTES = 32 << 20;

function checkSize(path: string, bytes: number): void {
  if (bytes > MAX_FILE_BYTES) throw new Error(`${path} is too large to open. Use search, or run with sed.`);
}

export async function loadFile(path: string, context: ToolContext): Promise<Buffer> {
  const file = resolve(context.root, path);
  const entry = await stat(file).catch(() => null);
  if (!entry) throw new Error(`There is no file ${path}. Use list_files to find it.`);
  // Reading a pipe or a device might never end.
  if (!entry.isFile()) throw new Error(`${path} is not a regular file. For a folder, use list_files.`);
  checkSize(path, entry.size);
  return readFile(file);
}

export async function loadBlob(path: string, revision: string, context: ToolContext): Promise<Buffer> {
  const name = `${await commitOf(revision, context)}:${posix.normalize(path)}`;
  const bytes = await git(["cat-file", "blob", name], context, MAX_FILE_BYTES);
  checkSize(path, bytes.length);
  return bytes;
}
