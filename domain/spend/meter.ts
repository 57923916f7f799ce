import {
  type Allowance,
  addUsage,
  dollarFormat,
  type Grant,
  knownUsd,
  NO_USAGE,
  needsPrice,
  remainingAllowance,
  type Usage,
} from "./budget.ts";
import { type Charge, NO_CHARGE } from "./charge.ts";

/** One counted request: its booking at first, its charge once settled. */
export interface MeterEntry extends Charge {
  sequence: number;
  settled: boolean;
}

export type MeterDecision =
  | { limit: null; entry: MeterEntry }
  /** Only the first refusal counts as a request, and so has an entry. */
  | { limit: string; entry: MeterEntry | null };

const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumFractionDigits: 1 });
const tokenText = (tokens: number) => compact.format(tokens).replace("K", "k");

/** Decides each booking of one grant. It is synchronous, so that two requests cannot book the same tokens or dollars. */
export class Meter {
  /** The requests counted so far, and the charges of those that are settled. */
  spent: Usage = NO_USAGE;
  limit: string | null = null;
  private readonly open = new Map<number, Usage>();

  constructor(private readonly grant: Grant) {}

  /** What remains once open bookings are taken as spent. */
  get left(): Allowance {
    return remainingAllowance(this.grant.allowance, addUsage(this.spent, this.booked));
  }

  /** Whether this booking is over the dollar cap only because of the bookings of other requests in flight. */
  fitsOnceOthersSettle({ usd }: Charge): boolean {
    const left = this.left.usd;
    return usd !== null && left !== null && usd > left && usd <= left + knownUsd(this.booked);
  }

  book({ tokens, usd }: Charge): MeterDecision {
    if (this.limit !== null) return { limit: this.limit, entry: null };
    this.limit = this.limitPassedBy({ tokens, usd });
    this.spent = { ...this.spent, requests: this.spent.requests + 1 };
    const sequence = this.spent.requests;
    if (this.limit !== null) return { limit: this.limit, entry: { sequence, ...NO_CHARGE, settled: true } };
    this.open.set(sequence, { requests: 0, tokens, usd });
    return { limit: null, entry: { sequence, tokens, usd, settled: false } };
  }

  settle(sequence: number, { tokens, usd }: Charge): MeterEntry {
    this.open.delete(sequence);
    this.spent = addUsage(this.spent, { requests: 0, tokens, usd });
    return { sequence, tokens, usd, settled: true };
  }

  /** The bookings of the requests in flight. */
  get booked(): Usage {
    return [...this.open.values()].reduce(addUsage, NO_USAGE);
  }

  private limitPassedBy(booking: Charge): string | null {
    const { left, booked, grant } = this;
    const { requests, tokens, usd } = grant.runLimits;
    const used = addUsage(grant.spentBefore, this.spent);
    const isShare = grant.allowance.tokens + grant.spentBefore.tokens < tokens;
    const isAffordable = booking.usd === null ? !needsPrice(left) : booking.usd <= (left.usd ?? Infinity);
    const fits = left.requests > 0 && booking.tokens <= left.tokens && isAffordable;
    if (isShare && !fits)
      return "One of the run's agents used its share of the budget, so it was stopped. Raise the limits or split the change.";
    if (left.requests === 0) {
      return `The run used its limit of ${requests} model ${requests === 1 ? "request" : "requests"}, so it was stopped.`;
    }
    if (booking.tokens > left.tokens) {
      return overBudget(`${tokenText(tokens)} tokens`, used.tokens, booked.tokens, tokenText);
    }
    return isAffordable
      ? null
      : overBudget(dollarFormat.format(usd ?? 0), knownUsd(used), knownUsd(booked), dollarFormat.format);
  }
}

function overBudget(budget: string, used: number, booked: number, format: (amount: number) => string): string {
  const state = `${format(used)} used${booked > 0 ? `, ${format(booked)} booked` : ""}`;
  return `The run's next model request could take it past its budget of ${budget} (${state}), so it was stopped.`;
}
