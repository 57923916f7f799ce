import type { TaskKind } from "../review/run.ts";

export type LimitKind = "daily" | "usd" | "instance_usd" | "author_hourly" | "pull_automatic" | "pull_all";

/** Why a run may not start now. */
export interface QuotaRefusal {
  limit: LimitKind;
  /** The check's title. */
  title: string;
  /** Plain text that names the limit, who can raise it and when it lifts. */
  message: string;
  /** ISO 8601. */
  liftsAt: string;
}

/** `usd` is the run's dollar cap, which is reserved for it. Null when no cap applies. */
export type Admission = { admitted: true; usd: number | null } | { admitted: false; refusal: QuotaRefusal };

export interface RunRequest {
  runId: string;
  pullNumber: number;
  pullWorkflowId: string;
  /** The pull request's author. */
  author: string;
  kind: TaskKind;
  automatic: boolean;
}

/** Null where there is no such limit. */
export interface Limits {
  runsPerDay: number | null;
  usdPerDay: number | null;
  /** A run needs all of this. Without it, a run takes what remains of the day's dollars. */
  usdPerRun: number | null;
  /** The most that a run takes of what remains. */
  usdCeiling: number | null;
  reviewsPerAuthor: number | null;
  hourMs: number;
  perPull: { automatic: number; all: number } | null;
}

export interface Application extends RunRequest {
  repositoryId: string;
  /** The local date, as YYYY-MM-DD. */
  date: string;
  limits: Limits;
}

/** A refusal before it is put into words. */
export interface Denial {
  limit: LimitKind;
  /** In runs or dollars. */
  cap: number;
  /** The ledger's day. */
  date: string;
  /** Set when the limit lifts with the hour and not with the day. */
  liftsAtMs?: number;
  /** Set when the dollars are not spent, only reserved by runs under way. */
  held?: true;
}

export type Ruling = { usd: number | null } | { denial: Denial };

export interface Waiter extends Pick<Application, "repositoryId" | "pullNumber" | "pullWorkflowId"> {
  denial: Denial;
}

export interface DayTotals {
  date: string;
  runs: number;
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
  denial: Denial;
}
