import type { Failure, RunReason, RunState } from "../run.ts";
import type { Settings } from "../settings.ts";
import type { RunDenial } from "./intent.ts";

const MAX_AUTOFIX_ROUNDS = 3;

export interface PullFacts {
  headSha: string;
  draft: boolean;
  author: string;
  authorIsAgent: boolean;
  isOwn: boolean;
  isFork: boolean;
  revision: number;
  baseRevision: number;
}

export interface PastRun {
  reason: RunReason;
  state: RunState;
  revision: number;
  commitSha: string | null;
}

export function isReview({ reason }: Pick<PastRun, "reason">): boolean {
  return reason === "review" || reason === "re-review" || reason === "requested-review";
}

export function isOurFix({ headSha }: PullFacts, runs: PastRun[]): boolean {
  return runs.some((run) => run.commitSha === headSha);
}

/** Whether the settings call for an automatic review of the present revision, whoever its author is. */
export function isReviewDue(settings: Settings, pull: PullFacts, runs: PastRun[]): boolean {
  const reviews = runs.filter(isReview);
  if (reviews.some((run) => run.revision === pull.revision)) return false;
  // A fix is re-reviewed under every trigger, or it would never be confirmed.
  if (pull.isOwn || isOurFix(pull, runs)) return true;
  if (pull.draft && !settings.drafts) return false;
  if (settings.authors !== "all" && (settings.authors === "agents") !== pull.authorIsAgent) return false;
  if (settings.trigger !== "open") return settings.trigger === "push";
  return !reviews.some((run) => run.revision >= pull.baseRevision && run.state !== "cancelled");
}

/** Whether this very commit has had its review, and is due again only because its base or the rules there changed. */
export function isBackgroundReview(pull: PullFacts, runs: (PastRun & { headSha: string })[]): boolean {
  const last = runs.findLast((run) => isReview(run) && run.state === "ready");
  return last?.headSha === pull.headSha && last.revision < pull.baseRevision;
}

/** Whether the last review calls for a round of autofix, given that it left something to fix. */
export function isAutofixDue(settings: Settings, pull: PullFacts, runs: PastRun[]): boolean {
  // Fixing our own fixes in further pull requests would never end.
  if (!settings.autofix || pull.isOwn || pull.isFork) return false;
  const last = runs.findLast(isReview);
  const rounds = runs.filter((run) => run.reason === "autofix");
  if (last?.state !== "ready" || last.revision !== pull.revision) return false;
  return rounds.length < MAX_AUTOFIX_ROUNDS && !rounds.some((run) => run.revision === pull.revision);
}

export function isTrusted(settings: Settings, pull: PullFacts): boolean {
  return pull.isOwn || settings.trusted_authors.some((login) => login.toLowerCase() === pull.author.toLowerCase());
}

/** Why a closed pull request takes no request, dismissal or override. */
export function pullClosed({ number, merged }: { number: number; merged: boolean }): RunDenial {
  const message = `Pull request #${number} is ${merged ? "merged, so its review is final." : "closed. Reopen it first."}`;
  return { status: 409, code: "pull_closed", title: message, message };
}

export function outsideAuthor(author: string): Failure {
  const message = `${author} has no write access, so this change is not reviewed by itself. Someone with write access can request a review.`;
  return { title: "Waiting for a review request", message };
}

/** Whether the base already holds the head, as when the two branches were swapped. */
export function isEmpty({ headSha, mergeBase }: { headSha: string; mergeBase: string | null }): boolean {
  return headSha === mergeBase;
}

export function nothingToMerge({ headRef, baseRef }: { headRef: string; baseRef: string }): Failure {
  const message = `${baseRef} already holds all of ${headRef}, so there is nothing to review. Push a commit, or check that the two branches are not swapped.`;
  return { title: "Nothing to merge", message };
}

/** What to tell someone whose pull request has no check on its head. `settings` is null while reviews are off. */
export function whyUnreviewed(settings: Settings | null, pull: PullFacts & { state: string }, runs: PastRun[]): string {
  if (pull.state !== "open") return "The pull request ended before this commit was reviewed.";
  if (!settings) return "Reviews are off here. An admin turns them on under Settings.";
  if (isReviewDue(settings, pull, runs)) return "A review is about to start by itself.";
  if (isReviewDue(settings, { ...pull, draft: false }, runs))
    return "A draft is reviewed once it is marked as ready, or when someone with write access asks.";
  return "The settings start no review of it. Someone with write access can ask for one.";
}

export const PAUSED: Failure = {
  title: "Reviews are paused",
  message: "Someone with write access can give the command resume, or ask for one review.",
};

export const AWAITING_REQUEST: Failure = {
  title: "Waiting for a review request",
  message: "The earlier result no longer applies to this commit. Someone with write access can request a review.",
};
