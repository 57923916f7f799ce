import { pluralize } from "../wording.ts";

/** Caps on spending. A null `usd` means no dollar cap. */
export interface Allowance {
  requests: number;
  tokens: number;
  usd: number | null;
  /** Set where a model with no price runs outside the dollar cap. Otherwise a dollar cap refuses it. */
  allowsUnpriced?: boolean;
}

type Cap = "requests" | "tokens" | "usd";

/** What was spent. A null `usd` means that some of it had no known price. */
export interface Usage {
  requests: number;
  tokens: number;
  usd: number | null;
  /** Where `usd` is null, the dollars of the part that had a price, if any had. */
  pricedUsd?: number;
}

/** The part of a run's budget that one jail may spend. */
export interface Grant {
  id: string;
  allowance: Allowance;
  /** The whole run's caps and earlier spending, so that a refusal can speak of the run. */
  runLimits: Allowance;
  spentBefore: Usage;
}

export const NO_USAGE: Usage = { requests: 0, tokens: 0, usd: 0 };

export function knownUsd({ usd, pricedUsd }: Usage): number {
  return usd ?? pricedUsd ?? 0;
}

export function dollarsOf(known: number, hasUnpriced: boolean): Pick<Usage, "usd" | "pricedUsd"> {
  return hasUnpriced ? { usd: null, ...(known > 0 && { pricedUsd: known }) } : { usd: known };
}

export function addUsage(a: Usage, b: Usage): Usage {
  const [requests, tokens, usd] = [a.requests + b.requests, a.tokens + b.tokens, knownUsd(a) + knownUsd(b)];
  return a.usd === null || b.usd === null ? { requests, tokens, ...dollarsOf(usd, true) } : { requests, tokens, usd };
}

export function needsPrice({ usd, allowsUnpriced }: Allowance): boolean {
  return usd !== null && !allowsUnpriced;
}

/** Whether the dollar cap is the default one. The proxy then delays or shrinks bookings to make them fit. */
export function hasDefaultCap({ usd, allowsUnpriced }: Allowance): boolean {
  return usd !== null && allowsUnpriced === true;
}

/** What is left of the limits. Unpriced spending exhausts the dollar cap, unless unpriced models are allowed. */
export function remainingAllowance(limits: Allowance, used: Usage): Allowance {
  const usd = used.usd === null && needsPrice(limits) ? Number.POSITIVE_INFINITY : knownUsd(used);
  return {
    ...limits,
    requests: Math.max(0, limits.requests - used.requests),
    tokens: Math.max(0, limits.tokens - used.tokens),
    usd: limits.usd === null ? null : Math.max(0, limits.usd - usd),
  };
}

/** A run's budget. It lives in workflow state, so it must stay deterministic. */
export class Budget {
  spent: Usage = NO_USAGE;
  private grantsIssued = 0;
  private readonly held = new Map<string, Allowance>();

  constructor(
    private readonly runId: string,
    readonly limits: Allowance,
  ) {}

  get remaining(): Allowance {
    return remainingAllowance(this.limits, this.spent);
  }

  /**
   * Grants a share of what is neither spent nor held by another jail.
   * A jail that takes over from a `lost` one gets no less than was reserved for it.
   */
  grant(share = 1, lost?: Grant): Grant {
    const reserved = lost && this.held.get(lost.id);
    if (lost) this.held.delete(lost.id);
    this.grantsIssued += 1;
    const { requests, tokens, usd } = this.remaining;
    const held = (cap: Cap) => [...this.held.values()].reduce((sum, other) => sum + (other[cap] ?? 0), 0);
    const part = (left: number, cap: Cap) => {
      const free = Math.max(0, left - held(cap));
      return Math.max(free * share, Math.min(free, reserved?.[cap] ?? 0));
    };
    const allowance = {
      ...this.limits,
      requests: Math.ceil(part(requests, "requests")),
      tokens: Math.floor(part(tokens, "tokens")),
      usd: usd === null ? null : part(usd, "usd"),
    };
    const id = `${this.runId}/${this.grantsIssued}`;
    this.held.set(id, allowance);
    return { id, allowance, runLimits: this.limits, spentBefore: this.spent };
  }

  settle(grant: Grant, usage: Usage): void {
    this.held.delete(grant.id);
    this.spent = addUsage(this.spent, usage);
  }

  /** Keeps what a settled grant left unspent for the jail that will take over. */
  reserveRest(lost: Grant, usage: Usage): void {
    this.held.set(lost.id, remainingAllowance(lost.allowance, usage));
  }
}

/** For caps, which may be fractions of a cent. */
export const dollarFormat = new Intl.NumberFormat("en-US", {
  style: "currency",
  currency: "USD",
  maximumFractionDigits: 4,
});

/** For example `3 requests · 4,120 tokens · $0.02`. Dollars are left out when the price is unknown. */
export function formatUsage({ requests, tokens, usd }: Usage): string {
  const parts = [pluralize(requests, "request"), pluralize(tokens, "token")];
  return [...parts, ...(usd === null ? [] : [formatUsd(usd)])].join(" · ");
}

export function formatUsd(usd: number): string {
  return usd > 0 && usd < 0.005 ? "<$0.01" : usd.toLocaleString("en-US", { style: "currency", currency: "USD" });
}

/** Response headers in which the proxy tells the agent what is left, counting the answered request's booking as spent. */
export const BUDGET_HEADERS = {
  requestsLeft: "x-assay-requests-left",
  tokensLeft: "x-assay-tokens-left",
  /** The two dollar headers are sent only under a dollar cap. */
  usdLeft: "x-assay-usd-left",
  tokensBooked: "x-assay-tokens-booked",
  usdBooked: "x-assay-usd-booked",
} as const;
