import type { Price } from "./prices.ts";
import type { TokenCounts } from "./token-counts.ts";

/** A null `usd` means that the model has no known price. */
export interface Charge {
  tokens: number;
  usd: number | null;
}

export const NO_CHARGE: Charge = { tokens: 0, usd: 0 };

export interface RequestSize {
  /** Of the body as the agent sent it. */
  bytes: number;
  rewrittenBytes: number;
  cap: number;
  images: number;
  predefinedTools: number;
}

export interface Booking extends Charge {
  size: RequestSize;
  price: Price | null;
}

export type Outcome =
  | { end: "complete"; counts: TokenCounts | null }
  /** Sent, but its final usage never came. */
  | { end: "cut"; counts: TokenCounts | null }
  /** Never sent, or turned down by the provider. */
  | { end: "unbilled" };

/** Allowances, in tokens, for input that the provider adds to what the body spells out. */
const PREAMBLE_TOKENS = 2_000;
const PREDEFINED_TOOL_TOKENS = 2_000;
const IMAGE_TOKENS = 50_000;

export function bookingFor(size: RequestSize, price: Price | null): Booking {
  return { tokens: Math.ceil(size.bytes / 3) + size.cap, usd: price && highestCost(size, price), size, price };
}

/** The rates that a dollar cap books at. */
export function dearestRates(price: Price): { input: number; output: number } {
  const rates = [price.base, ...price.tiers.map((tier) => tier.rates)];
  return {
    input: Math.max(...rates.flatMap((rate) => [rate.input, rate.cacheRead, rate.cacheWrite])),
    output: Math.max(...rates.map((rate) => rate.output)),
  };
}

function highestCost(size: RequestSize, price: Price): number {
  const { input: inputRate, output: outputRate } = dearestRates(price);
  const added = PREAMBLE_TOKENS + size.predefinedTools * PREDEFINED_TOOL_TOKENS + size.images * IMAGE_TOKENS;
  return ((Math.max(size.bytes, size.rewrittenBytes) + added) * inputRate + size.cap * outputRate) / 1e6;
}

export function chargeFor(booking: Booking, outcome: Outcome): Charge {
  if (outcome.end === "unbilled") return NO_CHARGE;
  const reported = outcome.counts && reportedCharge(outcome.counts, booking.price);
  if (outcome.end === "complete")
    return reported ?? { tokens: booking.size.bytes + booking.size.cap, usd: booking.usd };
  return {
    tokens: Math.max(booking.tokens, reported?.tokens ?? 0),
    usd: booking.usd === null ? null : Math.max(booking.usd, reported?.usd ?? 0),
  };
}

function reportedCharge(counts: TokenCounts, price: Price | null): Charge {
  return {
    tokens: counts.input + counts.cacheWrite + Math.ceil(counts.cacheRead / 10) + counts.output,
    usd: counts.usd ?? (price && costOf(counts, price)),
  };
}

function costOf({ input, cacheRead, cacheWrite, output }: TokenCounts, price: Price): number {
  const rates = price.tiers.findLast((tier) => input + cacheRead + cacheWrite > tier.above)?.rates ?? price.base;
  return (
    (input * rates.input + cacheRead * rates.cacheRead + cacheWrite * rates.cacheWrite + output * rates.output) / 1e6
  );
}
