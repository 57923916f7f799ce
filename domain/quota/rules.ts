import type { AdmissionDecision, AdmissionRequest, DayTotals, Hold, Limits, QuotaDenial, RunRequest } from "./types.ts";

/** Background reviews start only while less than this much of the day's runs and dollars is used. */
const BACKGROUND_SHARE = 0.5;
const BACKGROUND_RETRIES_PER_HOUR = 12;

/** The `sequence` of a hold whose jail has ended. */
export const LAST_SEQUENCE = Number.MAX_SAFE_INTEGER;

/** An admitted run. */
export interface LedgerEntry extends Omit<RunRequest, "pullWorkflowId"> {
  date: string;
  atMs: number;
  /** Its own cap. */
  usd: number | null;
  /** Absent where 0.1.0 admitted it, and reserved all of `usd`. */
  holds?: Hold[];
  settled: boolean;
}

/** Drops the noise of binary fractions, so that three runs of $0.10 fit in $0.30. */
export function roundUsd(usd: number): number {
  return Math.round(usd * 1e9) / 1e9;
}

/** A guess at what a run will cost. It decides when runs start, never what they may spend. */
function likelyCost(usdPerDay: number, { usdPerRun }: Limits): number {
  return Math.min(usdPerRun ?? Number.POSITIVE_INFINITY, usdPerDay / 10, 1);
}

/** Decides by the day's runs and dollars alone, which hold for every run alike. */
export function decideByDailyLimits(totals: DayTotals, limits: Limits): AdmissionDecision {
  const { date, runs, usdSpent } = totals;
  const { runsPerDay, usdPerDay: cap, usdPerRun } = limits;
  if (runsPerDay !== null && runs >= runsPerDay) return { denial: { limit: "daily", cap: runsPerDay, date } };
  if (limits.usdCeiling !== undefined) return reserveWholeCap(totals, limits, limits.usdCeiling);
  if (cap === null) return { usd: usdPerRun };
  const unspent = roundUsd(cap - usdSpent);
  if (unspent <= likelyCost(cap, limits) / 2) return { denial: { limit: "usd", cap, date } };
  return { usd: Math.min(usdPerRun ?? unspent, unspent) };
}

/** The rule of 0.1.0, by which its histories must replay. */
function reserveWholeCap(
  totals: DayTotals,
  { usdPerDay: cap, usdPerRun }: Limits,
  ceiling: number | null,
): AdmissionDecision {
  if (cap === null) return { usd: usdPerRun ?? ceiling };
  const max = Math.min(usdPerRun ?? ceiling ?? cap, cap);
  const min = usdPerRun === null ? Math.min(max, cap * 0.1) : max;
  const suffices = (usd: number) => usd > 0 && usd >= roundUsd(min);
  const remaining = roundUsd(cap - totals.usdSpent - totals.usdReserved);
  if (suffices(remaining)) return { usd: Math.min(max, remaining) };
  const denial: QuotaDenial = { limit: "usd", cap, date: totals.date };
  return { denial: suffices(roundUsd(cap - totals.usdSpent)) ? { ...denial, held: true } : denial };
}

/**
 * Near the cap, a few runs that finish are worth more than many that are all stopped half way.
 * Only runs that spend now, or have just been admitted, count: one that waits out an outage must hold up no other.
 */
function paceDenial(
  open: LedgerEntry[],
  { automatic, limits }: AdmissionRequest,
  totals: DayTotals,
  nowMs: number,
): QuotaDenial | null {
  const { usdPerDay: cap, hourMs } = limits;
  const minuteMs = hourMs / 60;
  const spending = open.filter(
    ({ usd, holds, atMs }) =>
      usd !== null && holds && (nowMs - atMs < minuteMs || holds.some(({ sequence }) => sequence !== LAST_SEQUENCE)),
  ).length;
  if (!automatic || cap === null || spending === 0) return null;
  const hasRoom = roundUsd((spending + 1) * likelyCost(cap, limits)) <= roundUsd(cap - totals.usdSpent);
  return hasRoom ? null : { limit: "usd", cap, date: totals.date, held: true, liftsAtMs: nowMs + minuteMs };
}

function backgroundDenial(
  open: LedgerEntry[],
  { limits }: AdmissionRequest,
  totals: DayTotals,
  nowMs: number,
): QuotaDenial | null {
  const { runsPerDay, usdPerDay, backgroundAtOnce, hourMs } = limits;
  const { date, runs, usdSpent } = totals;
  const isPast = (used: number, cap: number | null) => cap !== null && used >= cap * BACKGROUND_SHARE;
  const denial: QuotaDenial = { limit: "background", cap: BACKGROUND_SHARE, date };
  if (isPast(runs, runsPerDay) || isPast(usdSpent, usdPerDay)) return denial;
  if (backgroundAtOnce === null || open.filter((entry) => entry.background).length < backgroundAtOnce) return null;
  // The end of a run wakes only a few, and those may have been closed since.
  return { ...denial, held: true, liftsAtMs: nowMs + hourMs / BACKGROUND_RETRIES_PER_HOUR };
}

function pullDenial(
  reviews: LedgerEntry[],
  { pullNumber, automatic, limits }: AdmissionRequest,
  date: string,
): QuotaDenial | null {
  if (!limits.perPull) return null;
  const { all, automatic: maxAutomatic } = limits.perPull;
  const own = reviews.filter((entry) => entry.pullNumber === pullNumber && entry.date === date);
  if (own.length >= all) return { limit: "pull_all", cap: all, date };
  const isPast = automatic && own.filter((entry) => entry.automatic).length >= maxAutomatic;
  return isPast ? { limit: "pull_automatic", cap: maxAutomatic, date } : null;
}

function authorDenial(
  reviews: LedgerEntry[],
  { author, limits }: AdmissionRequest,
  date: string,
  nowMs: number,
): QuotaDenial | null {
  const { reviewsPerAuthor: cap, hourMs } = limits;
  if (cap === null) return null;
  const own = reviews.filter((entry) => entry.author.toLowerCase() === author.toLowerCase());
  const liftsAtMs = (own.at(-cap)?.atMs ?? Number.NEGATIVE_INFINITY) + hourMs;
  return liftsAtMs > nowMs ? { limit: "author_hourly", cap, date, liftsAtMs } : null;
}

/**
 * Admits a run or denies it. Of several limits, the one that lasts longest is named. `entries` are oldest first.
 * `needed` is the dollars that the pull request's last review needed when the day's cap stopped it.
 */
export function decideAdmission(
  request: AdmissionRequest,
  totals: DayTotals,
  entries: LedgerEntry[],
  nowMs: number,
  needed = 0,
): AdmissionDecision {
  const { kind, background, limits } = request;
  const { date, usdSpent } = totals;
  const open = entries.filter(({ settled }) => !settled);
  const postponed = background && backgroundDenial(open, request, totals, nowMs);
  if (postponed) return { denial: postponed };
  const decision = decideByDailyLimits(totals, limits);
  if ("denial" in decision && !decision.denial.held) return decision;
  if (kind === "review" && needed > 0 && limits.usdPerDay !== null && needed > roundUsd(limits.usdPerDay - usdSpent))
    return { denial: { limit: "usd", cap: limits.usdPerDay, date } };
  const reviews = entries.filter((entry) => entry.kind === "review");
  const ofReviews =
    kind === "review" && (pullDenial(reviews, request, date) ?? authorDenial(reviews, request, date, nowMs));
  const denial = ofReviews || paceDenial(open, request, totals, nowMs);
  return denial ? { denial } : decision;
}
