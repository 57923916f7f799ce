import { hasNotebookName } from "../../domain/diff/notebook.ts";
import { sectionPieces } from "../../domain/diff/parse-patch.ts";
import { type Blob, blobsOf, MAX_FILE_BYTES } from "./blobs.ts";
import type { Mirror } from "./mirror.ts";
import { changesType, DIFF_ARGS, type FileVersion, isBlob, MODES, onlyPaths, type TreeEntry } from "./tree-entries.ts";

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

/**
 * Each entry with its patch and both of its versions, one at a time, so that memory does not grow with the change.
 * `paths` is what the entries were limited to.
 */
export async function* changedFiles(
  mirror: Mirror,
  { from, to, entries, paths = [] }: { from: string; to: string; entries: TreeEntry[]; paths?: string[] },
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
  const args = ["-c", `core.bigFileThreshold=${MAX_FILE_BYTES}`, ...DIFF_ARGS, "--patch", "--no-textconv", from, to];
  const patches = splitByFile(mirror.stream([...args, ...onlyPaths(paths)]));
  try {
    for (const entry of entries) {
      // Git prints a change of type as a deletion and an addition.
      if (changesType(entry)) await patches.next();
      const patch = await patches.next();
      if (patch.done) throw new Error("git printed fewer patches than changed files");
      const { before = null, after = null } = wanted.has(entry) ? entry : {};
      yield { entry, patch: patch.value, before: await read(before), after: await read(after) };
    }
    if (!(await patches.next()).done) throw new Error("git printed more patches than changed files");
  } finally {
    await patches.return(undefined);
    await blobs.return(undefined);
  }
}

async function* splitByFile(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const section: Buffer[] = [];
  for await (const [piece, isLast] of sectionPieces(chunks)) {
    section.push(piece);
    if (isLast) yield Buffer.concat(section.splice(0));
  }
}
