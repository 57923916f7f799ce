import { hasNotebookName } from "../../domain/diff/notebook.ts";
import { type Blob, blobsOf } from "./blobs.ts";
import type { Mirror } from "./mirror.ts";
import { MAX_FILE_BYTES, patchesOf } from "./patches.ts";
import { type FileVersion, isBlob, MODES, type TreeEntry } from "./tree-entries.ts";

/** A side that does not exist, or that was not asked for, is empty. */
export interface ChangedFile {
  entry: TreeEntry;
  /** As git printed it, in the file's own encoding. */
  patch: Buffer;
  before: Blob;
  after: Blob;
}

/** Most of a notebook is its plots. */
const MAX_NOTEBOOK_BYTES = 32 * 1024 * 1024;

/** Each entry with its patch and both of its versions, one at a time. `paths` is what the entries were limited to. */
export async function* changedFiles(
  mirror: Mirror,
  { from, to, entries, paths }: { from: string; to: string; entries: TreeEntry[]; paths?: string[] },
  needsContent: (entry: TreeEntry) => boolean,
): AsyncGenerator<ChangedFile> {
  const wanted = new Set(entries.filter(needsContent));
  const blobs = blobsOf(
    mirror,
    [...wanted].flatMap(({ path, before, after }) => {
      const maxBytes = hasNotebookName(path) ? MAX_NOTEBOOK_BYTES : MAX_FILE_BYTES;
      return [before, after].filter(isBlob).map(({ oid }) => ({ oid, maxBytes }));
    }),
  );
  async function read(version: FileVersion | null): Promise<Blob> {
    if (version?.mode === MODES.submodule)
      return { bytes: Buffer.from(`Subproject commit ${version.oid}\n`), isCut: false };
    return version ? (await blobs.next()).value : { bytes: Buffer.alloc(0), isCut: false };
  }
  try {
    for await (const [entry, patch] of patchesOf(mirror, from, to, entries, paths)) {
      const { before = null, after = null } = wanted.has(entry) ? entry : {};
      yield { entry, patch, before: await read(before), after: await read(after) };
    }
  } finally {
    await blobs.return(undefined);
  }
}
