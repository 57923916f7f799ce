import { mapYielding } from "../collections.ts";
import { headerPath, unquotePath } from "./paths.ts";
import { withoutNul } from "./text.ts";
import type { FileDiff, Hunk } from "./types.ts";

export const SECTION_START = /(?<=\n)(?=diff --git )/;
const MODE_NOTES: Record<string, string> = { 100755: "executable", 120000: "a symbolic link", 160000: "a submodule" };

export const BINARY_NOTE = "binary, so its content cannot be shown";

function parseSection(section: string): FileDiff {
  const header = (key: string) => new RegExp(`\n${key} (\\d+)\n`).exec(section)?.[1];
  const [added, deleted, newMode] = [header("new file mode"), header("deleted file mode"), header("new mode")];
  const { hunks, notes } = parseHunks(section);
  if (added && MODE_NOTES[added]) notes.push(MODE_NOTES[added]);
  if (newMode) notes.push(`mode ${header("old mode")} became ${newMode}`);
  if (section.includes("\nGIT binary patch\n")) notes.push(BINARY_NOTE);
  const [, from, to] = /\nrename from ([^\n]+)\nrename to ([^\n]+)/.exec(section) ?? [];
  if (from && to) return { path: unquotePath(to), oldPath: unquotePath(from), status: "renamed", hunks, notes };
  const path = headerPath(section.slice(0, section.indexOf("\n")));
  return { path, oldPath: null, status: added ? "added" : deleted ? "deleted" : "modified", hunks, notes };
}

/** Reads a patch that git made. */
export function parsePatch(patch: string): FileDiff[] {
  return patch.split(SECTION_START).map(parseSection);
}

/** For a patch that may have thousands of files. */
export function parsePatchYielding(patch: string): Promise<FileDiff[]> {
  return mapYielding(patch.split(SECTION_START), parseSection);
}

const HUNK_HEADER = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;

/**
 * Reads one file's part of a unified diff. The notes name changes that the lines would hide, such as line endings.
 * The diff may stop in the middle of a hunk, as previews do. `parsePatch` of the `diff` package throws on that.
 */
export function parseHunks(patch: string): { hunks: Hunk[]; notes: string[] } {
  const hunks: Hunk[] = [];
  const endings = { "+": new Set<string>(), "-": new Set<string>() };
  const notes = new Set<string>();
  let marker = "";
  for (const line of withoutNul(patch).split("\n")) {
    const header = HUNK_HEADER.exec(line);
    const hunk = hunks.at(-1);
    if (header) {
      const [oldStart = 0, oldCount = 1, newStart = 0, newCount = 1] = header.slice(1).map((n) => Number(n ?? 1));
      hunks.push({ oldStart, oldCount, newStart, newCount, lines: [] });
    } else if (hunk && line.startsWith("\\")) {
      if (marker === "+") notes.add("no newline at the end");
    } else if (hunk && line !== "") {
      marker = line.charAt(0);
      const isCrlf = line.endsWith("\r");
      if (marker === "+" || marker === "-") endings[marker].add(isCrlf ? "CRLF" : "LF");
      hunk.lines.push(isCrlf ? line.slice(0, -1) : line);
    }
  }
  for (const ending of endings["+"]) {
    if (endings["-"].size > 0 && !endings["-"].has(ending)) notes.add(`changed lines now end in ${ending}`);
  }
  return { hunks, notes: [...notes] };
}

const BOUNDARY = Buffer.from("\ndiff --git ");

/**
 * A patch's bytes as they come, cut where each file's section ends. Content lines carry a prefix, so no file's text can
 * imitate the boundary.
 */
export async function* sectionPieces(chunks: AsyncIterable<Buffer>): AsyncGenerator<[piece: Buffer, isLast: boolean]> {
  let rest: Buffer = Buffer.alloc(0);
  for await (const chunk of chunks) {
    rest = Buffer.concat([rest, chunk]);
    for (let at = rest.indexOf(BOUNDARY); at !== -1; at = rest.indexOf(BOUNDARY)) {
      yield [rest.subarray(0, at + 1), true];
      rest = rest.subarray(at + 1);
    }
    const settled = Math.max(0, rest.length - BOUNDARY.length);
    yield [rest.subarray(0, settled), false];
    rest = rest.subarray(settled);
  }
  if (rest.length > 0) yield [rest, true];
}
