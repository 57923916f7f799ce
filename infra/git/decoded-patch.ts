import { isUtf8 } from "node:buffer";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { ContentKind } from "../../domain/diff/binary.ts";
import { decodeAs, hiddenAscii, isUtf16 } from "../../domain/diff/text.ts";
import { withTemporaryFolder } from "../system/files.ts";
import type { ChangedFile } from "./changed-files.ts";
import type { Mirror } from "./mirror.ts";
import { changesType } from "./tree-entries.ts";

const BYTES_BETWEEN_YIELDS = 16_384;

/** The patch of a file whose new version is text. An old version that is data counts as empty. */
export async function decodedPatch(
  mirror: Mirror,
  file: ChangedFile,
  old: ContentKind,
  { encoding }: { encoding: string },
): Promise<{ patch: string; notes: string[] }> {
  const { entry, patch, before, after } = file;
  const detected = typeof old === "string" ? null : old.encoding;
  // One small edit can tip detection, which must not make the other lines seem to change.
  const oldEncoding = detected && isLegacy(detected) && isLegacy(encoding) ? encoding : detected;
  const notes = oldEncoding === null ? ["was binary"] : [];
  if (encoding !== "utf-8") notes.push(`encoded as ${encoding}`);
  if (entry.before && entry.after && oldEncoding && oldEncoding !== encoding)
    notes.push(`was encoded as ${oldEncoding}`);
  if (!isUtf8(after.bytes) && decodeAs(after.bytes, encoding).includes("\ufffd"))
    notes.push(`bytes that are not valid ${encoding} show as \ufffd`);
  const hidden = isUtf16(encoding) ? hiddenAscii(after.bytes).filter((text) => !before.bytes.includes(text)) : [];
  if (hidden.length > 0) notes.push(`read as ASCII, its bytes also spell ${JSON.stringify(hidden)}`);

  // Git's own hunks are the ones on which a forge takes comments.
  const hasHunks = patch.includes("\n@@ ") && !changesType(entry);
  if (hasHunks && oldEncoding && !isUtf16(oldEncoding) && !isUtf16(encoding))
    return { patch: await decodeLines(patch, oldEncoding, encoding), notes };
  const oldText = oldEncoding ? textOf(before.bytes, oldEncoding) : "";
  const newText = textOf(after.bytes, encoding);
  if (oldText === newText) return { patch: "", notes };
  return withTemporaryFolder(mirror.folder, async (folder) => {
    const [a, b] = [join(folder, "a"), join(folder, "b")];
    await Promise.all([writeFile(a, oldText), writeFile(b, newText)]);
    return { patch: await mirror.git(["diff", "--no-index", "--text", "--no-color", a, b], { okCodes: [1] }), notes };
  });
}

function isLegacy(encoding: string): boolean {
  return !encoding.startsWith("utf-");
}

function textOf(bytes: Buffer, encoding: string): string {
  return decodeAs(bytes, encoding).replace(/^\ufeff/, "");
}

/** Where the two versions differ in encoding, each line is read in its own. */
async function decodeLines(patch: Buffer, oldEncoding: string, encoding: string): Promise<string> {
  const decodeLine = (line: string) => decodeAs(Buffer.from(line, "latin1"), line[0] === "-" ? oldEncoding : encoding);
  let text = "";
  for (let start = 0, end = 0; start < patch.length; start = end) {
    end = patch.indexOf("\n", start + BYTES_BETWEEN_YIELDS) + 1 || patch.length;
    const part = patch.subarray(start, end);
    text +=
      oldEncoding === encoding
        ? decodeAs(part, encoding)
        : part.toString("latin1").split("\n").map(decodeLine).join("\n");
    await setImmediate();
  }
  return text;
}
