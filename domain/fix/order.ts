import type { Thread } from "../commands/thread.ts";
import type { FixDelivery } from "../run.ts";
import type { SentComment } from "../task-comment.ts";
import { paragraphs } from "../wording.ts";

/** What a fix run is to do. */
export interface FixOrder {
  /** Finding ids. */
  findings: string[];
  /** What a person wrote: the first instructions, a follow-up message, or the feedback on a refused patch. */
  instructions: string;
  comments?: SentComment[];
  /** Where on the forge it was asked for. */
  thread?: Thread;
  delivery: FixDelivery;
  needsApproval: boolean;
  /** Set where a commit was asked for and the branch takes no pushes, so that the fix opens a pull request. */
  isBranchProtected?: true;
  /** The task's own pull request, once this run has been pushed to it. */
  pullNumber?: number;
}

export interface ApprovalDecision {
  approved: boolean;
  feedback: string;
  scope: "once" | "pull";
  by: string;
  /** Set when it follows from an approval of all later fixes, so that nobody has looked at this patch. */
  standing?: true;
  /** Set when it was made in a comment, so that `by` is a login on the forge. */
  commandId?: string;
  /** Why the feedback on a refused patch started no further attempt. */
  retryDenial?: string;
}

/** A queued follow-up's order, once it also owes the feedback on a refused patch and the comments that patch was for. */
export function withFeedback(order: FixOrder, feedback: string, owed: SentComment[] = []): FixOrder {
  const own = order.comments ?? [];
  const comments = [...owed.filter(({ id }) => !own.some((comment) => comment.id === id)), ...own];
  return { ...order, instructions: paragraphs(feedback, order.instructions), comments };
}
