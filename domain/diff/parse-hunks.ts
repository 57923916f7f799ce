import { withoutNul } from "./text.ts";
import type { Hunk } from "./types.ts";

const HUNK_HEADER = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;

/** Reads one file's part of a unified diff. The notes tell of changes that the lines alone would hide. */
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
