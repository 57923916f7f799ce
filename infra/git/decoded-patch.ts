import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { hasBinaryExtension } from "../../domain/diff/file-kinds.ts";
import { type DecodedText, decodeText } from "../../domain/diff/text.ts";
import type { SkippedFile } from "../../domain/diff/types.ts";
import { withTemporaryFolder } from "../temporary-folder.ts";
import type { Mirror } from "./mirror.ts";
import { MOST_FILE_BYTES } from "./patches.ts";
import { MODES, type TreeEntry, type Version } from "./tree-entries.ts";

export type Reading = { patch: string; notes: string[] } | { skip: SkippedFile["reason"] };

type Content = DecodedText | "data" | "script with data" | "huge text";

const EMPTY: DecodedText = { text: "", encoding: "utf-8" };

/** Diffs a file that git would not, by decoding both of its versions first. */
export async function decodedPatch(mirror: Mirror, entry: TreeEntry): Promise<Reading> {
  const [before, after] = await Promise.all([contentOf(mirror, entry.before), contentOf(mirror, entry.after)]);
  if (after === "data") return { skip: isKnownBinary(entry, before) ? "binary" : "unreadable" };
  if (after === "script with data") return { skip: "unreadable" };
  if (isData(before) && entry.after === null) return { skip: "binary" };
  if (after === "huge text" || before === "huge text") return { skip: "too large" };
  const old = isData(before) ? EMPTY : before;
  const notes = isData(before) ? ["was binary"] : [];
  if (after.encoding !== "utf-8") notes.push(`encoded as ${after.encoding}`);
  if (entry.before && entry.after && old.encoding !== after.encoding) notes.push(`was encoded as ${old.encoding}`);
  const patch = await withTemporaryFolder(mirror.folder, async (folder) => {
    const [a, b] = [join(folder, "a"), join(folder, "b")];
    await Promise.all([writeFile(a, old.text), writeFile(b, after.text)]);
    return mirror.git(["diff", "--no-index", "--text", "--no-color", a, b], { okCodes: [1] });
  });
  return { patch, notes };
}

function isData(content: Content): content is "data" | "script with data" {
  return content === "data" || content === "script with data";
}

/** Text that turns into data has vanished from view, whatever its new name says. */
function isKnownBinary(entry: TreeEntry, before: Content): boolean {
  const wasText = entry.status === "renamed" && before !== "data";
  return hasBinaryExtension(entry.path) && !wasText;
}

async function contentOf(mirror: Mirror, version: Version | null): Promise<Content> {
  if (version === null) return EMPTY;
  if (version.mode === MODES.submodule) return { ...EMPTY, text: `Subproject commit ${version.oid}\n` };
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of mirror.stream(["cat-file", "blob", version.oid])) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > MOST_FILE_BYTES) break;
  }
  const bytes = Buffer.concat(chunks);
  const decoded = decodeText(bytes);
  if (decoded === null) return bytes.toString("latin1", 0, 2) === "#!" ? "script with data" : "data";
  return size > MOST_FILE_BYTES ? "huge text" : decoded;
}
