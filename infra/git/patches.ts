import { sectionPieces } from "../../domain/diff/parse-patch.ts";
import type { Mirror } from "./mirror.ts";
import { changesType, DIFF_ARGS, onlyPaths, type TreeEntry } from "./tree-entries.ts";

export const MAX_FILE_BYTES = 8 * 1024 * 1024;

/** Pairs each entry with its patch, one at a time, so that memory does not grow with the change. */
export async function* patchesOf(
  mirror: Mirror,
  from: string,
  to: string,
  entries: TreeEntry[],
  paths: string[] = [],
): AsyncGenerator<[TreeEntry, Buffer]> {
  const args = ["-c", `core.bigFileThreshold=${MAX_FILE_BYTES}`, ...DIFF_ARGS, "--patch", "--no-textconv", from, to];
  const sections = splitSections(mirror.stream([...args, ...onlyPaths(paths)]));
  try {
    for (const entry of entries) {
      // Git prints a change of type as a deletion and an addition.
      if (changesType(entry)) await sections.next();
      const section = await sections.next();
      if (section.done) throw new Error("git printed fewer patches than changed files");
      yield [entry, section.value];
    }
    if (!(await sections.next()).done) throw new Error("git printed more patches than changed files");
  } finally {
    await sections.return(undefined);
  }
}

async function* splitSections(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const section: Buffer[] = [];
  for await (const [piece, isLast] of sectionPieces(chunks)) {
    section.push(piece);
    if (isLast) yield Buffer.concat(section.splice(0));
  }
}
