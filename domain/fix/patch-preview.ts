import { setImmediate } from "node:timers/promises";
import { BINARY_NOTE, parsePatch, sectionPieces } from "../diff/parse-patch.ts";
import type { ShownDiff } from "../diff/window.ts";
import { decodeHunks } from "./patch-text.ts";

/** What a page shows of a patch. A file that does not fit in what is left gets only an `EXCERPT`. */
export const PREVIEW = { files: 200, lines: 3000, bytes: 256 * 1024 };
const EXCERPT = { lines: 10, bytes: 1000 };
/** Room for a section's header, which names its file four times. */
const MAX_HEADER_BYTES = 64 * 1024;
const FIRST_HUNK = "\n@@ ";
const [NEWLINE, PLUS, MINUS] = Buffer.from("\n+-");

export interface PatchPreview {
  /** `hiddenBytes` is how much of the file's diff is not in its hunks. */
  files: (ShownDiff & { hiddenBytes: number })[];
  /** How many more files the patch changes. */
  hiddenFiles: number;
  bytes: number;
}

export const isPartial = ({ files, hiddenFiles }: PatchPreview) =>
  hiddenFiles > 0 || files.some(({ hiddenBytes }) => hiddenBytes > 0);

/** Git calls UTF-16 binary too. */
export const isBinary = ({ notes }: ShownDiff) => notes.includes(BINARY_NOTE);

/** Counts one file's part of a patch as it passes, and holds only its start. */
class Section {
  bytes = 0;
  lines = 0;
  pluses = 0;
  minuses = 0;
  readonly start: Buffer[] = [];
  private previous: number | undefined;

  add(piece: Buffer): void {
    const room = PREVIEW.bytes + MAX_HEADER_BYTES - this.bytes;
    if (room > 0) this.start.push(Buffer.from(piece.subarray(0, room)));
    this.bytes += piece.length;
    for (let at = 0; at < piece.length; at++) {
      const byte = piece[at];
      if (byte === NEWLINE) this.lines++;
      else if (this.previous === NEWLINE && byte === PLUS) this.pluses++;
      else if (this.previous === NEWLINE && byte === MINUS) this.minuses++;
      this.previous = byte;
    }
  }
}

/** Reads a patch of any size in little memory. One huge file does not crowd out the small ones after it. */
export async function previewPatch(patch: AsyncIterable<Buffer>): Promise<PatchPreview> {
  const preview: PatchPreview = { files: [], hiddenFiles: 0, bytes: 0 };
  const room = { ...PREVIEW };
  let section = new Section();
  for await (const [piece, isLast] of sectionPieces(patch)) {
    preview.bytes += piece.length;
    if (preview.files.length >= PREVIEW.files) preview.hiddenFiles += Number(isLast);
    else {
      section.add(piece);
      if (!isLast) continue;
      preview.files.push(...shownFile(section, room));
      section = new Section();
      await setImmediate();
    }
  }
  return preview;
}

function shownFile(section: Section, room: { lines: number; bytes: number }): PatchPreview["files"] {
  const start = Buffer.concat(section.start);
  const hunksAt = start.indexOf(FIRST_HUNK) + 1;
  const parse = (text: string, added = 0, removed = 0, hiddenBytes = 0, notes: string[] = []) =>
    parsePatch(text).map((file) => ({ ...file, added, removed, hiddenBytes, notes: [...file.notes, ...notes] }));
  // A binary file's lines are base85, and are never shown.
  if (hunksAt === 0) return parse(start.toString("utf8", 0, MAX_HEADER_BYTES));
  const fits = section.lines <= room.lines && section.bytes <= room.bytes;
  if (fits) {
    room.lines -= section.lines;
    room.bytes -= section.bytes;
  }
  const hunks = fits ? start.subarray(hunksAt) : excerptOf(start.subarray(hunksAt));
  const { text, notes } = decodeHunks(hunks);
  const hiddenBytes = section.bytes - hunksAt - hunks.length;
  // The header's `+++` and `---` are no changed lines.
  return parse(start.toString("utf8", 0, hunksAt) + text, section.pluses - 1, section.minuses - 1, hiddenBytes, notes);
}

/** Whole lines only, so that none looks shorter than it is. The first is the hunk's header. */
function excerptOf(hunks: Buffer): Buffer {
  const lines = hunks.toString("latin1", 0, EXCERPT.bytes).split("\n").slice(0, -1);
  const length = lines.slice(0, EXCERPT.lines + 1).reduce((sum, line) => sum + line.length + 1, 0);
  return hunks.subarray(0, length);
}
