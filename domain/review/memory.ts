import type { Finding } from "../findings/types.ts";
import type { ReviewResult } from "./result.ts";
import type { Snapshot } from "./snapshot.ts";

/** What the command line hands from one review to the next, which is then a re-review. It is plain JSON. */
export interface ReviewMemory {
  /** The commit that was reviewed. It need not exist any more. */
  sha: string;
  /** All of them, numbered from F1 with no gap. */
  findings: Finding[];
  /** Lets unchanged files go unread. Null after a review that was not complete. */
  complete: (Pick<Snapshot, "basis" | "mergeBase"> & { result: ReviewResult; instructions?: string }) | null;
}
