import { type Entry, roundUsd, ruleOn } from "./rules.ts";
import type { Application, DayTotals, Denial, LimitNotice, Ruling, Waiter } from "./types.ts";

const DAY_MS = 86_400_000;
/** A run whose workflow was terminated never settles. */
const LOST_AFTER_MS = 7 * DAY_MS;
/** Two days at the highest daily limit. Only the instance sees more, and it counts by totals alone. */
const SETTLED_KEPT = 2000;

export interface LedgerState {
  date: string;
  runs: number;
  usdSpent: number;
  entries: Entry[];
  waiters: Waiter[];
  /** Workflows that are yet to be told that they may ask again. */
  woken: string[];
  noticeDate: string;
  /** Emails that are yet to be started. */
  notices: LimitNotice[];
}

function emptyLedger(): LedgerState {
  return { date: "", runs: 0, usdSpent: 0, entries: [], waiters: [], woken: [], noticeDate: "", notices: [] };
}

/** The runs and dollars of a repository or of the instance. Every operation is safe to repeat. */
export class Ledger {
  readonly state: LedgerState;

  constructor(state = emptyLedger()) {
    this.state = state;
  }

  get totals(): DayTotals {
    const { date, runs, usdSpent, entries } = this.state;
    const usdReserved = entries.reduce((sum, { settled, usd }) => (settled ? sum : sum + (usd ?? 0)), 0);
    return { date, runs, usdSpent, usdReserved: roundUsd(usdReserved) };
  }

  /** When the first hourly limit lifts that a run waits for. */
  get nextLiftMs(): number | null {
    const times = this.state.waiters.flatMap(({ denial }) => denial.liftsAtMs ?? []);
    return times.length > 0 ? Math.min(...times) : null;
  }

  admit(application: Application, nowMs: number): Ruling {
    const { state } = this;
    const { runId, repositoryId, pullNumber, pullWorkflowId, author, kind, automatic } = application;
    this.startDay(application.date, nowMs);
    const known = state.entries.find((entry) => entry.runId === runId);
    if (known) return { usd: known.usd };

    const ruling = ruleOn(application, this.totals, state.entries, nowMs);
    if (automatic) state.waiters = state.waiters.filter((waiter) => waiter.pullWorkflowId !== pullWorkflowId);
    if ("denial" in ruling) {
      if (automatic) state.waiters.push({ repositoryId, pullNumber, pullWorkflowId, denial: ruling.denial });
      return ruling;
    }
    const { date } = state;
    state.entries.push({ runId, pullNumber, author, kind, automatic, date, atMs: nowMs, ...ruling, settled: false });
    state.runs++;
    return ruling;
  }

  /** The dollars count on the day on which the run ends, which is the day that its reservation was held in. */
  release(runId: string, usd: number | null): void {
    const { state } = this;
    const entry = this.findOpen(runId);
    if (!entry) return;
    entry.settled = true;
    state.usdSpent = roundUsd(state.usdSpent + (usd ?? 0));
    const settled = state.entries.filter((other) => other.settled);
    if (settled.length > SETTLED_KEPT) state.entries = state.entries.filter((other) => other !== settled[0]);
    this.wake(({ held }) => held === true);
  }

  withdraw(runId: string): void {
    const { state } = this;
    const entry = this.findOpen(runId);
    if (!entry) return;
    state.entries = state.entries.filter((other) => other !== entry);
    if (entry.date === state.date) state.runs--;
    this.wake(({ limit, held }) => limit !== "usd" || held === true);
  }

  /** The date only moves forward. Reservations stay, and so do the runs that an hourly limit may still count. */
  startDay(date: string, nowMs: number): void {
    const { state } = this;
    if (date <= state.date) return;
    const entries = state.entries.filter(({ settled, atMs }) => nowMs - atMs < (settled ? DAY_MS : LOST_AFTER_MS));
    Object.assign(state, { date, runs: 0, usdSpent: 0, entries });
    this.wake(() => true);
  }

  /** Orders the day's one email, if this denial calls for it. */
  notify(repositoryId: string, denial: Denial): void {
    const { state } = this;
    const isForTheDay = ["daily", "usd", "instance_usd"].includes(denial.limit) && !denial.held;
    if (!isForTheDay || state.noticeDate === state.date) return;
    state.noticeDate = state.date;
    state.notices.push({ repositoryId, date: state.date, denial });
  }

  wake(mayHaveLifted: (denial: Denial) => boolean): void {
    const { state } = this;
    const lifted = state.waiters.filter(({ denial }) => mayHaveLifted(denial));
    state.waiters = state.waiters.filter(({ denial }) => !mayHaveLifted(denial));
    state.woken = [...new Set([...state.woken, ...lifted.map((waiter) => waiter.pullWorkflowId)])];
  }

  private findOpen(runId: string): Entry | undefined {
    return this.state.entries.find((entry) => entry.runId === runId && !entry.settled);
  }
}
