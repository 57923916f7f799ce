import { createWriteStream } from "node:fs";
import { type FileHandle, open, readdir } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { pack } from "tar-stream";
import { ignoreMissing } from "../../system/files.ts";
import { CHUNK_BYTES } from "./layout.ts";

export interface ArchiveWriter {
  addText(name: string, text: string): Promise<void>;
  /** Adds a file or a whole folder, by its path under `root`. False if it is not there. */
  add(root: string, name: string, isLeftOut?: (name: string) => boolean): Promise<boolean>;
}

/** Exactly `size` bytes. If PostgreSQL has truncated the file meanwhile, the rest is zeros, and recovery corrects it. */
async function* contentsOf(file: FileHandle, size: number): AsyncGenerator<Buffer> {
  for (let at = 0; at < size; at += CHUNK_BYTES) {
    const chunk = Buffer.alloc(Math.min(CHUNK_BYTES, size - at));
    for (let filled = 0, more = 1; more > 0 && filled < chunk.length; filled += more) {
      more = (await file.read(chunk, filled, chunk.length - filled, at + filled)).bytesRead;
    }
    yield chunk;
  }
}

/** Git writes objects before the refs that name them, and moves refs into `packed-refs`, so we read the other way. */
const readOrder = (name: string) => (name === "refs" ? 0 : name === "objects" ? 2 : 1);

/** Writes a new gzipped tar that only its owner can read, of files that may change while they are read. */
export async function writeArchive(path: string, fill: (writer: ArchiveWriter) => Promise<void>, signal: AbortSignal) {
  const archive = pack();
  const output = createWriteStream(path, { flags: "wx", mode: 0o600, flush: true });
  const written = pipeline(archive, createGzip({ level: 1, chunkSize: CHUNK_BYTES }), output, { signal });
  /** A failed write leaves the entry under way waiting for ever. */
  const failed = new AbortController();
  written.catch((error) => failed.abort(error));

  async function addEntry(header: Parameters<typeof archive.entry>[0], contents: AsyncIterable<Buffer> | Buffer[]) {
    failed.signal.throwIfAborted();
    await pipeline(contents, archive.entry(header), { signal: failed.signal });
  }

  const add: ArchiveWriter["add"] = async (root, name, isLeftOut = () => false) => {
    if (isLeftOut(name)) return true;
    const file = await open(join(root, name)).catch(ignoreMissing);
    if (!file) return false;
    try {
      const stats = await file.stat();
      const { mtime, size } = stats;
      if (!stats.isDirectory()) {
        await addEntry({ name, mtime, size, mode: 0o600 }, contentsOf(file, size));
        return true;
      }
      archive.entry({ name, mtime, type: "directory", mode: 0o700 });
    } finally {
      await file.close();
    }
    // What has gone since the listing may have moved into a new file, as when git repacks.
    const seen = new Set<string>();
    for (let isWhole = false; !isWhole; ) {
      isWhole = true;
      const listed = (await readdir(join(root, name)).catch(ignoreMissing)) ?? [];
      for (const child of listed.sort().sort((a, b) => readOrder(a) - readOrder(b))) {
        if (!seen.has(child) && !(await add(root, `${name}/${child}`, isLeftOut))) isWhole = false;
        seen.add(child);
      }
    }
    return true;
  };

  const addText = (name: string, text: string) =>
    addEntry({ name, size: Buffer.byteLength(text), mode: 0o600 }, [Buffer.from(text)]);

  try {
    await fill({ add, addText });
    archive.finalize();
  } catch (error) {
    archive.destroy(error as Error);
  }
  await written;
}
