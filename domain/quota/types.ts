import type { TaskKind } from "../run.ts";

export type LimitKind =
  "daily" | "usd" | "instance_usd" | "author_hourly" | "pull_automatic" | "pull_all" | "background";

/** Why a run may not start now. */
export interface QuotaRefusal {
  limit: LimitKind;
  /** The check's title. */
  title: string;
  /** Plain text that names the limit, who can raise it and when it lifts. */
  message: string;
  /** ISO 8601. */
  liftsAt: string;
  /** Set when the run only waits for its turn, so that nobody has to act. */
  isQueued: boolean;
}

/** `usd` is the run's dollar cap. Null when no cap applies. */
export type Admission =
  { admitted: true; usd: number | null; allowsUnpriced: boolean } | { admitted: false; refusal: QuotaRefusal };

export interface RunRequest {
  runId: string;
  pullNumber: number;
  pullWorkflowId: string;
  /** The pull request's author. */
  author: string;
  kind: TaskKind;
  automatic: boolean;
  /** Set for an automatic review of a commit that has had one, under other rules or another base. */
  background?: boolean;
  /** Which attempt at starting the run asks. A frozen worker's may wake beside the one that took over. */
  attempt?: number;
}

/** Null where there is no such limit. */
export interface Limits {
  runsPerDay: number | null;
  usdPerDay: number | null;
  usdPerRun: number | null;
  /** Only in the histories of 0.1.0, where a run reserved its whole cap. */
  usdCeiling?: number | null;
  backgroundAtOnce: number | null;
  reviewsPerAuthor: number | null;
  hourMs: number;
  perPull: { automatic: number; all: number } | null;
}

export interface AdmissionRequest extends RunRequest {
  repositoryId: string;
  /** The local date, as YYYY-MM-DD. */
  date: string;
  limits: Limits;
}

/** The limit that stops a run. `refusalOf` puts it into words. */
export interface QuotaDenial {
  limit: LimitKind;
  /** In runs or dollars. */
  cap: number;
  /** The ledger's day. */
  date: string;
  /** Set when the run is to ask again at this time, and not wait for the day to end. */
  liftsAtMs?: number;
  /** Set when only the runs under way stand in the way. */
  held?: true;
}

export type AdmissionDecision = { usd: number | null } | { denial: QuotaDenial };

/** The day's dollars that one jail has spent and reserved. Each amount is a total since the jail started. */
export interface Hold {
  grantId: string;
  /** Counts a jail's messages, so that a late one changes nothing. */
  sequence: number;
  spent: number;
  /** What it may have spent and booked before it has to ask again. */
  ceiling: number;
}

/** A jail asks for the dollars of its next model request. `ceiling` is what it has spent and has in flight. */
export interface Draw extends Hold {
  runId: string;
  date: string;
  cap: number;
  booking: number;
  /** Set for a review that will wait and start again, should the day's dollars run out. */
  pullWorkflowId?: string;
}

/** `needed` is what the run would have spent in all, had the request gone out. */
export type DrawDecision = { ceiling: number } | { denial: QuotaDenial; needed: number };

/** An automatic review that was denied, and that is woken when its limit may have lifted. */
export interface Waiter extends Pick<AdmissionRequest, "repositoryId" | "pullNumber" | "pullWorkflowId"> {
  denial: QuotaDenial;
}

export interface DayTotals {
  date: string;
  runs: number;
  /** Includes what runs under way have reported so far. */
  usdSpent: number;
  usdReserved: number;
}

export interface QuotaStatus extends DayTotals {
  waiters: { pullNumber: number; refusal: QuotaRefusal }[];
  /** The limits that would refuse any run now. */
  reached: QuotaRefusal[];
}

/** What a repository's one email of the day tells. */
export interface LimitNotice {
  repositoryId: string;
  /** The repository's day, which may differ from that of the instance's denial. */
  date: string;
  denial: QuotaDenial;
}
