import type { Stats } from "node:fs";
import { lstat, open, readdir, readlink } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { type Pack, pack } from "tar-stream";
import { ignoreMissing } from "../../system/files.ts";

export interface Entry {
  /** In bytes: a name in a repository need not be UTF-8. */
  path: Buffer;
  stats: Stats;
}

// A build or an upgrade can replace files while they are being copied, so a missing one is skipped.

/** A folder and all in it, parents first. No link is followed, and `leaveOut` appears empty. */
export async function listTree(root: string, leaveOut?: string): Promise<Entry[]> {
  const entryAt = async (path: Buffer) => ({ path, stats: await lstat(path) });
  const entries: Entry[] = [await entryAt(Buffer.from(root))];
  for (const { path, stats } of entries) {
    if (!stats.isDirectory() || path.toString() === leaveOut) continue;
    const names = (await readdir(path, "buffer")).sort(Buffer.compare);
    const paths = names.map((name) => Buffer.concat([path, Buffer.from("/"), name]));
    const found = await Promise.all(paths.map((each) => entryAt(each).catch(ignoreMissing)));
    for (const entry of found) if (entry) entries.push(entry);
  }
  return entries;
}

/** In these archives everything belongs to root and is readable by all. */
export function archiveOfTexts(files: Record<string, string>): Pack {
  const archive = pack();
  for (const [name, text] of Object.entries(files)) archive.entry({ name, mode: 0o444 }, text);
  archive.finalize();
  return archive;
}

async function writeFile(archive: Pack, name: string, path: Buffer): Promise<void> {
  const file = await open(path).catch(ignoreMissing);
  if (!file) return;
  try {
    const { mtime, size, mode } = await file.stat();
    await pipeline(file.createReadStream(), archive.entry({ name, mtime, size, mode: mode & 0o100 ? 0o555 : 0o444 }));
  } finally {
    await file.close();
  }
}

export async function writeTree(archive: Pack, root: string, entries: Entry[]): Promise<void> {
  for (const { path, stats } of entries) {
    const name = `.${path.toString().slice(root.length)}`;
    if (stats.isDirectory()) archive.entry({ name, type: "directory", mode: 0o755 });
    else if (stats.isSymbolicLink()) archive.entry({ name, type: "symlink", linkname: await readlink(path) });
    else if (stats.isFile()) await writeFile(archive, name, path);
  }
  archive.finalize();
}
