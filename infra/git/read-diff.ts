import { briefDiff } from "../../domain/diff/abridge.ts";
import { type ContentKind, classifyContent, wrapsText } from "../../domain/diff/binary.ts";
import { hasSourceName, isBuildOutput, isHandEdit, isLfsPointer } from "../../domain/diff/file-kinds.ts";
import { hasNotebookName, hunksWithoutOutputs, linesWithoutOutputs } from "../../domain/diff/notebook.ts";
import { parseHunks } from "../../domain/diff/parse-patch.ts";
import { decodeText, isPlainUtf8 } from "../../domain/diff/text.ts";
import type { FileDiff, SkippedFile } from "../../domain/diff/types.ts";
import type { MarkedPaths } from "./attributes.ts";
import type { ChangedFile } from "./changed-files.ts";
import { decodedPatch } from "./decoded-patch.ts";
import type { Mirror } from "./mirror.ts";
import { namesOf } from "./tree-entries.ts";

/** No prompt could hold a longer patch. */
const MAX_PATCH_CHARACTERS = 1_000_000;
const NOTEBOOK_NOTE = "a notebook, shown without its outputs";

/** One file's diff, or why its content rules one out. A deletion that is not `isShown` is only named. */
export async function readDiff(
  mirror: Mirror,
  file: ChangedFile,
  marked: MarkedPaths,
  isShown: boolean,
): Promise<FileDiff | SkippedFile["reason"]> {
  const { entry, before, after } = file;
  const { path, oldPath, status } = entry;
  const isDeleted = status === "deleted";
  const latest = isDeleted ? before : after;
  if (isLfsPointer(latest.bytes)) {
    // A change may not take its own code out of review.
    const wasThere = (isLfsPointer(before.bytes) && hasSourceName(oldPath ?? path)) || marked.lfs.has(path);
    const isSource = hasSourceName(path) || before.bytes.toString("latin1", 0, 2) === "#!";
    return isSource && !wasThere ? "source newly in Git LFS" : "Git LFS";
  }
  const isBuilt = namesOf(entry).every((name) => isBuildOutput(name, latest.bytes));
  if (isBuilt && (/\.map$/i.test(path) || !isHandEdit(file.patch))) return "generated";
  if (isDeleted && !isShown && !before.bytes.includes(0)) return briefDiff(entry);

  const old = classifyContent(oldPath ?? path, before.bytes);
  const isSame = entry.before?.oid === entry.after?.oid;
  const now = classifyContent(path, after.bytes);
  if (typeof now === "string") return isRealBinary(file, now, marked) ? "binary" : "unreadable";
  if (isDeleted && typeof old === "string") return "binary";
  if (isSame && typeof old !== "string") return { path, oldPath, status, hunks: [], notes: [] };
  const tooLarge = isDeleted ? briefDiff(entry) : "too large";
  if (after.isCut || (before.isCut && typeof old !== "string") || (isDeleted && !isShown)) return tooLarge;

  const decoded = await decodedPatch(mirror, file, old, now);
  const cells = hasNotebookName(path) ? notebookLines(file) : null;
  if (!cells && decoded.patch.length > MAX_PATCH_CHARACTERS) return tooLarge;
  const { hunks, notes } = parseHunks(decoded.patch);
  const diff: FileDiff = { path, oldPath, status, hunks, notes: [...decoded.notes, ...notes] };
  if (!cells) return isPlainUtf8(after.bytes) && now.encoding === "utf-8" ? diff : { ...diff, noSuggestions: true };
  const edits = hunksWithoutOutputs(hunks, cells.before, cells.after);
  if (edits.length === 0 && status === "modified") return "generated";
  return { ...diff, hunks: edits, notes: [NOTEBOOK_NOTE, ...diff.notes], noSuggestions: true };
}

function isRealBinary({ entry, before, after }: ChangedFile, content: ContentKind, marked: MarkedPaths): boolean {
  if (namesOf(entry).every((name) => marked.binary.has(name))) return true;
  return content === "binary" && !wrapsText(after.bytes, before.bytes);
}

/** Null unless the latest version is a notebook. An old version that is none is shown whole. */
function notebookLines({ entry, before, after }: ChangedFile) {
  const [oldText = "", newText = ""] = [before, after].map(({ bytes }) => decodeText(bytes)?.text);
  const [old, now] = [linesWithoutOutputs(oldText), linesWithoutOutputs(newText)];
  return (entry.after ? now : old) && { before: old ?? oldText.split(/\r?\n/), after: now ?? [] };
}
