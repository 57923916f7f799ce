import type { Application, DayTotals, Denial, Limits, Ruling, RunRequest } from "./types.ts";

/** With less than this share of the day's dollars, a run would most likely be stopped half way. */
const LEAST_SHARE = 0.1;

/** An admitted run. */
export interface Entry extends Omit<RunRequest, "pullWorkflowId"> {
  date: string;
  atMs: number;
  usd: number | null;
  settled: boolean;
}

/** Drops the noise of binary fractions, so that three runs of $0.10 fit in $0.30. */
export function roundUsd(usd: number): number {
  return Math.round(usd * 1e9) / 1e9;
}

/** By the limits that hold for every run alike. */
export function ruleOnDay({ date, runs, usdSpent, usdReserved }: DayTotals, limits: Limits): Ruling {
  const { runsPerDay, usdPerDay: cap, usdPerRun } = limits;
  if (runsPerDay !== null && runs >= runsPerDay) return { denial: { limit: "daily", cap: runsPerDay, date } };
  if (cap === null) return { usd: usdPerRun ?? limits.usdCeiling };

  const most = Math.min(usdPerRun ?? limits.usdCeiling ?? cap, cap);
  const least = usdPerRun === null ? Math.min(most, cap * LEAST_SHARE) : most;
  const suffices = (usd: number) => usd > 0 && usd >= roundUsd(least);
  const remaining = roundUsd(cap - usdSpent - usdReserved);
  if (suffices(remaining)) return { usd: Math.min(most, remaining) };
  const denial: Denial = { limit: "usd", cap, date };
  return { denial: suffices(roundUsd(cap - usdSpent)) ? { ...denial, held: true } : denial };
}

function pullDenial(reviews: Entry[], { pullNumber, automatic, limits }: Application, date: string): Denial | null {
  if (!limits.perPull) return null;
  const { all, automatic: mostAutomatic } = limits.perPull;
  const own = reviews.filter((entry) => entry.pullNumber === pullNumber && entry.date === date);
  if (own.length >= all) return { limit: "pull_all", cap: all, date };
  const isPast = automatic && own.filter((entry) => entry.automatic).length >= mostAutomatic;
  return isPast ? { limit: "pull_automatic", cap: mostAutomatic, date } : null;
}

function authorDenial(reviews: Entry[], { author, limits }: Application, date: string, nowMs: number): Denial | null {
  const { reviewsPerAuthor: cap, hourMs } = limits;
  if (cap === null) return null;
  const own = reviews.filter((entry) => entry.author.toLowerCase() === author.toLowerCase());
  const liftsAtMs = (own.at(-cap)?.atMs ?? Number.NEGATIVE_INFINITY) + hourMs;
  return liftsAtMs > nowMs ? { limit: "author_hourly", cap, date, liftsAtMs } : null;
}

/** Of several limits, the one that lasts longest is named. `entries` are oldest first. */
export function ruleOn(application: Application, totals: DayTotals, entries: Entry[], nowMs: number): Ruling {
  const ruling = ruleOnDay(totals, application.limits);
  if (application.kind !== "review" || ("denial" in ruling && !ruling.denial.held)) return ruling;
  const reviews = entries.filter((entry) => entry.kind === "review");
  const denial =
    pullDenial(reviews, application, totals.date) ?? authorDenial(reviews, application, totals.date, nowMs);
  return denial ? { denial } : ruling;
}
