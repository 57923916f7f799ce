import { type Check, type Override, pendingCheck } from "../check.ts";
import type { Settings } from "../settings.ts";
import { paragraphs } from "../wording.ts";
import { shownCheck, worstFirst } from "./shown-check.ts";

/** A pull request that has a check on a commit, or is open with that commit as its head. */
export interface PullCheck {
  number: number;
  check: Check | null;
  override: Override | null;
  /** It is open, and the commit is its head. */
  isLive: boolean;
  isDraft: boolean;
}

/** One pull request's check as it would show if no other shared its head. */
export function ownCheck(row: PullCheck | undefined, mode: Settings["mode"]): Check | null {
  return row?.check ? shownCheck([{ ...row, check: row.check }], mode) : null;
}

/** The one check that a commit shows, and the pull request whose check that is. With several, it names that one. */
export function combineChecks(rows: PullCheck[], mode: Settings["mode"]): { check: Check; from: number } | null {
  if (!rows.some(({ check }) => check)) return null;
  const counted = rows.filter(({ check, isDraft }) => check || !isDraft);
  // A pull request that was closed, or has moved on, cannot merge this commit, so it does not hold back one that can.
  const live = counted.filter(({ isLive }) => isLive);
  const candidates = (live.length > 0 ? live : counted).map((row) => ({
    ...row,
    check: row.check ?? unreviewed(row.number),
  }));
  const [worst] = worstFirst(candidates);
  const check = ownCheck(worst, mode);
  if (!worst || !check) return null;
  const from = worst.number;
  if (rows.length === 1 || !rows.find(({ number }) => number === from)?.check) return { check, from };
  const { title, summary } = check.output;
  // Some forges show only the title.
  const misleads = rows.some((row) => row.isLive && ownCheck(row, mode)?.output.title !== title);
  const output = {
    title: misleads ? `${title} (in #${from})` : title,
    summary: paragraphs(
      `Several pull requests have had this commit as their head. This is the check of #${from}.`,
      summary,
    ),
  };
  return { check: { ...check, output }, from };
}

/** Against another base the same commit is another change, so it cannot borrow a pass. */
function unreviewed(number: number): Check {
  const summary =
    "That pull request has this commit as its head too. Someone with write access can request its review.";
  return { ...pendingCheck("queued"), output: { title: `Waiting for a review of #${number}`, summary } };
}
