import { decideAdmission, LAST_SEQUENCE, type LedgerEntry, roundUsd } from "./rules.ts";
import type {
  AdmissionDecision,
  AdmissionRequest,
  DayTotals,
  Draw,
  DrawDecision,
  Hold,
  LimitNotice,
  QuotaDenial,
  Waiter,
} from "./types.ts";

const DAY_MS = 86_400_000;
/** A run whose workflow was terminated never settles. */
const LOST_AFTER_MS = 7 * DAY_MS;
/** Two days at the highest daily limit. Only the instance sees more, and it counts by totals alone. */
export const SETTLED_KEPT = 2000;
/** A jail gets a little more than it asks for, so that it need not ask for each request. */
const ADVANCE = { share: 0.1, maxUsd: 1 };
/**
 * A jail that ended having spent nothing is remembered only to turn away its late draws. An outage ends hundreds for each run,
 * and all of the state must fit in one of Temporal's payloads.
 */
const EMPTY_HOLDS_KEPT = 4;
export const BACKGROUND_AT_ONCE = 2;

export interface LedgerState {
  date: string;
  runs: number;
  usdSpent: number;
  entries: LedgerEntry[];
  waiters: Waiter[];
  /** By pull request's workflow: the dollars that its review needed when today's cap stopped it. */
  shortfalls?: Record<string, number>;
  /** Workflows that are yet to be told that they may ask again. */
  woken: string[];
  noticeDate: string;
  /** Emails that are yet to be started. */
  notices: LimitNotice[];
}

export function emptyLedger(): LedgerState {
  return { date: "", runs: 0, usdSpent: 0, entries: [], waiters: [], woken: [], noticeDate: "", notices: [] };
}

const total = (holds: Hold[], amount: "spent" | "ceiling") => holds.reduce((sum, hold) => sum + hold[amount], 0);

/** The runs and dollars of a repository or of the instance. Every operation is safe to repeat. */
export class Ledger {
  readonly state: LedgerState;

  constructor(state = emptyLedger()) {
    this.state = state;
  }

  get totals(): DayTotals {
    const { date, runs, usdSpent, entries } = this.state;
    const open = entries.filter(({ settled }) => !settled);
    const holds = open.flatMap((entry) => entry.holds ?? []);
    const reservedWhole = open.reduce((sum, entry) => sum + (entry.holds ? 0 : (entry.usd ?? 0)), 0);
    const spent = total(holds, "spent");
    const usdReserved = roundUsd(reservedWhole + total(holds, "ceiling") - spent);
    return { date, runs, usdSpent: roundUsd(usdSpent + spent), usdReserved };
  }

  /** When the first hourly limit lifts that a run waits for. */
  get nextLiftMs(): number | null {
    const times = this.state.waiters.flatMap(({ denial }) => denial.liftsAtMs ?? []);
    return times.length > 0 ? Math.min(...times) : null;
  }

  admit(request: AdmissionRequest, nowMs: number): AdmissionDecision {
    const { state } = this;
    const { runId, repositoryId, pullNumber, pullWorkflowId, author, kind, automatic, background, attempt } = request;
    this.startDay(request.date, nowMs);
    const known = state.entries.find((entry) => entry.runId === runId);
    if (known) {
      if (attempt && attempt > (known.attempt ?? 0)) known.attempt = attempt;
      return { usd: known.usd };
    }

    const decision = decideAdmission(request, this.totals, state.entries, nowMs, state.shortfalls?.[pullWorkflowId]);
    if (automatic) state.waiters = state.waiters.filter((waiter) => waiter.pullWorkflowId !== pullWorkflowId);
    if ("denial" in decision) {
      if (automatic) state.waiters.push({ repositoryId, pullNumber, pullWorkflowId, denial: decision.denial });
      return decision;
    }
    const { date } = state;
    const holds = request.limits.usdCeiling === undefined ? [] : undefined;
    const run = { runId, pullNumber, author, kind, automatic, background, attempt };
    state.entries.push({ ...run, date, atMs: nowMs, ...decision, holds, settled: false });
    state.runs++;
    return decision;
  }

  /** Raises a jail's ceiling if the day has room. If not, the jail keeps only what it has spent and has in flight. */
  draw({ runId, date, cap, booking, pullWorkflowId, ...hold }: Draw, nowMs: number): DrawDecision {
    const { state } = this;
    this.startDay(date, nowMs);
    const entry = this.findOpen(runId);
    if (entry && !entry.holds && entry.usd !== null) return { ceiling: entry.usd };
    const denial: QuotaDenial = { limit: "usd", cap, date: state.date };
    const kept = this.hold(runId, hold);
    const needed = roundUsd(total(entry?.holds ?? [], "spent") + booking);
    if (!kept) return { denial: entry ? { ...denial, held: true } : denial, needed };

    const { usdSpent, usdReserved } = this.totals;
    const spare = roundUsd(cap - usdSpent - usdReserved - booking);
    if (spare >= 0) {
      kept.ceiling += booking + Math.min(spare * ADVANCE.share, ADVANCE.maxUsd);
      return { ceiling: kept.ceiling };
    }
    if (roundUsd(cap - usdSpent - booking) >= 0) return { denial: { ...denial, held: true }, needed };
    if (pullWorkflowId && needed <= cap) state.shortfalls = { ...state.shortfalls, [pullWorkflowId]: needed };
    return { denial, needed };
  }

  /** Records a jail's latest totals. Null if a newer message came first, or its run is over. */
  hold(runId: string, hold: Hold): Hold | null {
    const entry = this.findOpen(runId);
    if (!entry || (!entry.holds && entry.usd !== null)) return null;
    const { holds = [] } = entry;
    if (holds.some(({ grantId, sequence }) => grantId === hold.grantId && sequence >= hold.sequence)) return null;
    const kept = { ...hold };
    const all = [...holds.filter(({ grantId }) => grantId !== hold.grantId), kept];
    const empty = all.filter(({ sequence, spent }) => sequence === LAST_SEQUENCE && spent === 0);
    const forgotten = empty.slice(0, -EMPTY_HOLDS_KEPT);
    entry.holds = all.filter((other) => !forgotten.includes(other));
    return kept;
  }

  /** Settles a run. Its dollars count on the day on which the run ends, where its holds have counted so far. */
  release(runId: string, usd: number | null): void {
    const { state } = this;
    const entry = this.findOpen(runId);
    if (!entry) return;
    entry.settled = true;
    entry.holds = undefined;
    entry.attempt = undefined;
    state.usdSpent = roundUsd(state.usdSpent + (usd ?? 0));
    const settled = state.entries.filter((other) => other.settled);
    if (settled.length > SETTLED_KEPT) state.entries = state.entries.filter((other) => other !== settled[0]);
    this.wakeNext(({ held }) => held === true);
  }

  /**
   * Uncounts a run that was never created, or that spent nothing and gave no result.
   * An `attempt` at starting it cannot take back what a later attempt was given.
   */
  withdraw(runId: string, attempt?: number): void {
    const { state } = this;
    const entry = this.findOpen(runId);
    if (!entry || (attempt && attempt < (entry.attempt ?? 0))) return;
    state.entries = state.entries.filter((other) => other !== entry);
    if (entry.date === state.date) state.runs--;
    this.wakeNext(({ limit, held }) => limit !== "usd" || held === true);
  }

  /** The date only moves forward. Runs under way stay, and so do the runs that an hourly limit may still count. */
  startDay(date: string, nowMs: number): void {
    const { state } = this;
    if (date <= state.date) return;
    const entries = state.entries.filter(({ settled, atMs }) => nowMs - atMs < (settled ? DAY_MS : LOST_AFTER_MS));
    Object.assign(state, { date, runs: 0, usdSpent: 0, entries, shortfalls: {} });
    this.wake(() => true);
  }

  /** Queues the day's one email, if this denial calls for it. */
  notify(repositoryId: string, denial: QuotaDenial): void {
    const { state } = this;
    const isForTheDay = ["daily", "usd", "instance_usd"].includes(denial.limit) && !denial.held;
    if (!isForTheDay || state.noticeDate === state.date) return;
    state.noticeDate = state.date;
    state.notices.push({ repositoryId, date: state.date, denial });
  }

  /** Moves waiters whose limit may have lifted to `woken`, for the workflow to signal. */
  wake(mayHaveLifted: (denial: QuotaDenial) => boolean, maxBackground = Number.POSITIVE_INFINITY): void {
    const { state } = this;
    const due = state.waiters.filter(({ denial }) => mayHaveLifted(denial));
    const lifted = new Set([
      ...due.filter(({ denial }) => denial.limit !== "background"),
      ...due.filter(({ denial }) => denial.limit === "background").slice(0, maxBackground),
    ]);
    state.waiters = state.waiters.filter((waiter) => !lifted.has(waiter));
    state.woken = [...new Set([...state.woken, ...[...lifted].map((waiter) => waiter.pullWorkflowId)])];
  }

  /** Wakes waiters after one run's end, which makes room for only a few background reviews. */
  private wakeNext(mayHaveLifted: (denial: QuotaDenial) => boolean): void {
    this.wake(mayHaveLifted, BACKGROUND_AT_ONCE);
  }

  private findOpen(runId: string): LedgerEntry | undefined {
    return this.state.entries.find((entry) => entry.runId === runId && !entry.settled);
  }
}
