import { UserError } from "../../domain/errors.ts";
import type { Finding } from "../../domain/findings/types.ts";
import type { ReviewMemory } from "../../domain/review/memory.ts";

const MAX_REVIEWS = 50;
const MAX_AGE_MS = 30 * 86_400_000;
const MAX_DISMISSALS = 200;

/** One ref of a push, as a review sees it. */
export interface Push {
  /** On the remote, such as `refs/heads/main`. */
  ref: string;
  /** The ends of the diff. */
  start: string;
  head: string;
  /** Each changed file's path and fingerprint. */
  files: [string, string][];
  /** A hash of the flags and of Assay's version. */
  reviewer: string;
}

export interface PastReview extends Push {
  at: number;
  isPassed: boolean;
  /** Its findings have the clone's ids, so their numbers have gaps. */
  memory: ReviewMemory;
}

/** What the hook knows in one clone. Findings are numbered across it, so that an id never comes to mean another. */
export interface HookMemory {
  lastNumber: number;
  /** Newest first, as are the dismissals. */
  reviews: PastReview[];
  dismissals: { finding: Finding; reason: string }[];
}

export const EMPTY_MEMORY: HookMemory = { lastNumber: 0, reviews: [], dismissals: [] };

export function withReview(memory: HookMemory, review: PastReview): HookMemory {
  const keyOf = ({ reviewer, start, files }: Push) => JSON.stringify([reviewer, start, files]);
  const key = keyOf(review);
  const others = memory.reviews.filter((old) => review.at - old.at < MAX_AGE_MS && keyOf(old) !== key);
  return { ...memory, reviews: [review, ...others].slice(0, MAX_REVIEWS) };
}

/** Gives a review's findings the clone's ids. `ids` are those of the findings that it was handed, in their order. */
export function withCloneIds(memory: HookMemory, reported: Finding[], ids: string[]) {
  let { lastNumber } = memory;
  const findings = reported
    .filter(({ state }) => state !== "fixed")
    .map((finding) => ({ ...finding, id: ids[Number(finding.id.slice(1)) - 1] ?? `F${++lastNumber}` }));
  return { memory: { ...memory, lastNumber }, findings };
}

/** The secrets that reviews found in any of these commits, other than the dismissed ones. */
export function secretsIn({ reviews, dismissals }: HookMemory, commits: string[]) {
  const isDismissed = ({ path, mark }: Finding) =>
    dismissals.some(({ finding }) => finding.path === path && finding.mark === mark);
  return reviews
    .filter(({ head }) => commits.includes(head))
    .flatMap(({ head, memory }) => memory.findings.map((finding) => ({ commit: head, finding })))
    .filter(({ finding }) => finding.mark && !isDismissed(finding));
}

export function withDismissal(memory: HookMemory, id: string, reason: string) {
  const known = [
    ...memory.reviews.flatMap((review) => review.memory.findings),
    ...memory.dismissals.map((dismissal) => dismissal.finding),
  ];
  const finding = known.find((each) => each.id === id);
  if (!finding) throw new UserError(`The hook knows no finding ${id} in this clone. Push again to see the open ones.`);
  const others = memory.dismissals.filter((dismissal) => dismissal.finding.id !== id);
  return { memory: { ...memory, dismissals: [{ finding, reason }, ...others].slice(0, MAX_DISMISSALS) }, finding };
}

export function withoutDismissal(memory: HookMemory, id: string) {
  const found = memory.dismissals.find((dismissal) => dismissal.finding.id === id);
  if (!found) throw new UserError(`${id} is not dismissed in this clone. "assay hook status" lists those that are.`);
  const dismissals = memory.dismissals.filter((dismissal) => dismissal !== found);
  return { memory: { ...memory, dismissals }, finding: found.finding };
}
