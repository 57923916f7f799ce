export const COMMENT_STATUSES = ["draft", "addressed"] as const;
export type CommentStatus = (typeof COMMENT_STATUSES)[number];

/** A comment as it read when it was sent to an agent. Later edits do not reach the run. */
export interface SentComment {
  id: string;
  author: string;
  path: string;
  startIndex: number;
  endIndex: number;
  anchorContent: string;
  startLine?: number | null;
  endLine?: number | null;
  body: string;
}
