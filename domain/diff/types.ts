export interface Hunk {
  /** As in git's header: with a count of 0, the start is the line before the hunk. */
  oldStart: number;
  oldCount: number;
  newStart: number;
  newCount: number;
  /** Each starts with " ", "+" or "-", and has no line ending. */
  lines: string[];
}

export type FileStatus = "added" | "modified" | "deleted" | "renamed";

export interface FileDiff {
  /** The real name. For a deleted file, the name that it had. */
  path: string;
  /** The earlier name of a renamed file. */
  oldPath: string | null;
  status: FileStatus;
  /** What the hunks cannot show, such as a changed mode or encoding. */
  notes: string[];
  hunks: Hunk[];
  /** Applying a suggestion, which a forge writes as lines of UTF-8, could damage this file. */
  noSuggestions?: boolean;
  /** One of many deletions or plain renames. The prompt lists it by folder, without its lines. */
  isBrief?: boolean;
}

/** Files that need no review. */
const HARMLESS_SKIPS = [
  "lock file",
  "binary",
  "generated",
  "submodule",
  "excluded",
  "Git LFS",
  "not selected",
] as const;
/** Files that needed a review and did not get one. Any of these fails the check. */
type UnreadReason = "too large" | "unreadable" | "source newly in Git LFS" | "not reviewed";

export interface SkippedFile {
  path: string;
  reason: (typeof HARMLESS_SKIPS)[number] | UnreadReason;
}

export function isUnread(file: SkippedFile): boolean {
  return !HARMLESS_SKIPS.some((reason) => reason === file.reason);
}

export function unreadFirst(skipped: SkippedFile[]): SkippedFile[] {
  return skipped.toSorted((a, b) => Number(isUnread(b)) - Number(isUnread(a)));
}

/** Everything that differs between a merge base and a head. */
export interface Change {
  diffs: FileDiff[];
  skipped: SkippedFile[];
  /** For every changed file: a hash of its bytes and its mode, on both sides of the change. */
  fingerprints: [path: string, hash: string][];
}
