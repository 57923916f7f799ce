import type { Finding } from "../../domain/findings/types.ts";
import { isRead } from "../../domain/review/coverage.ts";
import type { ReviewMemory } from "../../domain/review/memory.ts";
import type { HookMemory, PastReview, Push } from "./memory.ts";
import type { PushedChange } from "./pushed-change.ts";

export interface Recalled {
  memory?: ReviewMemory;
  /** The clone's id for each of its findings, which a review needs numbered from F1. */
  ids: string[];
}

/** What the review of a push should build on. */
export async function recall(
  memory: HookMemory,
  push: Push,
  copiesOfLine: PushedChange["copiesOfLine"],
): Promise<Recalled> {
  const files = new Map(push.files);
  const reviews = usableReviews(memory, push);
  const closest = closestReview(reviews, push);
  const before = new Map(closest?.review.files);
  const dismissed = new Set(memory.dismissals.map(({ finding }) => finding.id));

  // A finding is let go only where its file is read afresh, or is not being pushed.
  const stands = async (finding: Finding) => {
    const { path } = finding;
    if (!before.has(path)) return closest?.shared !== 0;
    return files.has(path) && (files.get(path) === before.get(path) || (await copiesOfLine(finding)).after > 0);
  };
  const findings: Finding[] = [];
  for (const finding of closest?.review.memory.findings ?? [])
    if (dismissed.has(finding.id) || (await stands(finding))) findings.push(finding);
  const isMissing = (finding: Finding) => !findings.some(({ id }) => id === finding.id);

  // The very same file may have been reviewed in another push. Reading it again must not lose what was found then.
  for (const [path, print] of push.files.filter(([path, print]) => before.get(path) !== print)) {
    const last = reviews.find((review) => review.files.some((file) => file[0] === path && file[1] === print));
    findings.push(...(last?.memory.findings ?? []).filter((finding) => finding.path === path && isMissing(finding)));
  }
  for (const { finding } of memory.dismissals) {
    if (!files.has(finding.path) || !isMissing(finding)) continue;
    // A line that the remote has is not in the diff, so a new copy of it would be taken for the dismissed one.
    const copies = await copiesOfLine(finding);
    if (copies.before === 0 || copies.after <= copies.before) findings.push(finding);
  }

  if (!closest && findings.length === 0) return { ids: [] };
  const renumbered = findings.map(
    (finding, index): Finding => ({
      ...finding,
      id: `F${index + 1}`,
      state: dismissed.has(finding.id) ? "dismissed" : "open",
    }),
  );
  return {
    memory: { sha: push.start, complete: null, ...closest?.review.memory, findings: renumbered },
    ids: findings.map(({ id }) => id),
  };
}

function usableReviews({ reviews, dismissals }: HookMemory, push: Push): PastReview[] {
  // Under a dismissal that has since been taken back, a review may have kept quiet about a finding.
  const isSound = ({ memory }: PastReview) =>
    memory.findings.every(({ id, state }) => state !== "dismissed" || dismissals.some((d) => d.finding.id === id));
  return reviews.filter((review) => review.reviewer === push.reviewer && isSound(review));
}

/** The review with the most files in common, on any branch, or else the last attempt at this very push. */
function closestReview(reviews: PastReview[], push: Push) {
  const files = new Map(push.files);
  const othersIn = ({ review, shared }: { review: PastReview; shared: number }) =>
    shared === 0 ? 0 : review.files.filter(([path]) => !files.has(path)).length;
  return reviews
    .map((review) => ({ review, shared: review.files.filter(([path, print]) => files.get(path) === print).length }))
    .filter(({ review, shared }) => shared > 0 || (review.ref === push.ref && review.start === push.start))
    .sort((a, b) => b.shared - a.shared || othersIn(a) - othersIn(b))
    .at(0);
}

/**
 * Two pushes that passed in a row, under the same rules, as one review of both. A rebase pushes all of that again.
 * `filesSince` lists the change from a commit to the newer head, or gives null if that commit is gone.
 */
export async function joinWithPrevious(
  { reviews }: HookMemory,
  review: PastReview,
  filesSince: (start: string) => Promise<Push["files"] | null>,
): Promise<PastReview | null> {
  const { complete } = review.memory;
  const previous = reviews.find(
    ({ head, reviewer, isPassed, memory }) =>
      isPassed && head === review.start && reviewer === review.reviewer && memory.complete?.basis === complete?.basis,
  );
  const files = review.isPassed && previous && (await filesSince(previous.start));
  if (!files || !complete || !previous.memory.complete) return null;
  const both = [previous.memory.complete, complete].flatMap(({ result }) => result.coverage ?? []);
  // A file that either review skipped has not been read as a whole.
  const byPath = new Map([...both, ...both.filter((file) => !isRead(file))].map((file) => [file.path, file]));
  const coverage = files.flatMap(([path, fingerprint]) => {
    const file = byPath.get(path);
    return file ? { ...file, fingerprint } : [];
  });
  const dismissed = previous.memory.findings.filter(
    ({ id, state }) => state === "dismissed" && !review.memory.findings.some((finding) => finding.id === id),
  );
  const memory = {
    ...review.memory,
    findings: [...dismissed, ...review.memory.findings],
    complete: { ...complete, mergeBase: previous.start, result: { ...complete.result, coverage } },
  };
  return { ...review, start: previous.start, files, memory };
}
