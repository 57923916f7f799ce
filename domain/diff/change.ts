import type { FileDiff, SkippedFile } from "./types.ts";

/** Everything that differs between a merge base and a head. */
export interface Change {
  diffs: FileDiff[];
  skipped: SkippedFile[];
  /** By path: a hash that stays the same while the file's hunks do, wherever they move. */
  fingerprints: [path: string, hash: string][];
}
