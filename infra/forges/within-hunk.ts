import { parseHunks } from "../../domain/diff/parse-patch.ts";
import type { Side } from "../../domain/findings/types.ts";

/** Whether one hunk of a file's patch holds all of these lines. */
export function isWithinHunk(patch: string, side: Side, first: number, last: number): boolean {
  return parseHunks(patch).hunks.some((hunk) => {
    const [start, count] = side === "LEFT" ? [hunk.oldStart, hunk.oldCount] : [hunk.newStart, hunk.newCount];
    return start <= first && first <= last && last < start + count;
  });
}
