import type { Usage } from "./budget.ts";
import { type Price, serviceTierFactor } from "./prices.ts";
import { TOKEN_KINDS, type TokenCounts } from "./token-counts.ts";

/** A null `usd` means that the model has no known price. */
export type Charge = Pick<Usage, "tokens" | "usd">;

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
  model: string;
}

export type RequestOutcome =
  /** `cut`: the request was sent, but its final usage never came. */
  | { end: "complete" | "cut"; counts: TokenCounts | null; serviceTier?: string }
  /** Never sent, or turned down by the provider before any output. */
  | { end: "unbilled" };

/** Allowances, in tokens, for input that the provider adds to what the body spells out. */
const PREAMBLE_TOKENS = 2_000;
const PREDEFINED_TOOL_TOKENS = 2_000;
const IMAGE_TOKENS = 50_000;

export function bookingFor(size: RequestSize, price: Price | null, model = ""): Booking {
  return { tokens: Math.ceil(size.bytes / 3) + size.cap, usd: price && highestCost(size, price), size, price, model };
}

/** The rates that a dollar cap books at. */
export function highestRates(price: Price): { input: number; output: number } {
  let [input, output] = [0, 0];
  for (const { rates } of [{ rates: price.base }, ...price.tiers]) {
    input = Math.max(input, rates.input, rates.cacheRead, rates.cacheWrite);
    output = Math.max(output, rates.output);
  }
  return { input, output };
}

function highestCost(size: RequestSize, price: Price): number {
  const { input: inputRate, output: outputRate } = highestRates(price);
  const added = PREAMBLE_TOKENS + size.predefinedTools * PREDEFINED_TOOL_TOKENS + size.images * IMAGE_TOKENS;
  return ((Math.max(size.bytes, size.rewrittenBytes) + added) * inputRate + size.cap * outputRate) / 1e6;
}

export function chargeFor(booking: Booking, outcome: RequestOutcome): Charge {
  if (outcome.end === "unbilled") return NO_CHARGE;
  const factor = serviceTierFactor(booking.model, outcome.serviceTier);
  const booked = booking.usd === null ? null : booking.usd * factor;
  const reported = outcome.counts && reportedCharge(outcome.counts, booking.price, factor);
  if (outcome.end === "complete") return reported ?? { tokens: booking.size.bytes + booking.size.cap, usd: booked };
  return {
    tokens: Math.max(booking.tokens, reported?.tokens ?? 0),
    usd: booked === null ? null : Math.max(booked, reported?.usd ?? 0),
  };
}

function reportedCharge(counts: TokenCounts, price: Price | null, tierFactor: number): Charge {
  return {
    tokens: counts.input + counts.cacheWrite + Math.ceil(counts.cacheRead / 10) + counts.output,
    usd: counts.usd ?? (price && costOf(counts, price) * tierFactor),
  };
}

function costOf(counts: TokenCounts, price: Price): number {
  const prompt = counts.input + counts.cacheRead + counts.cacheWrite;
  const rates = price.tiers.findLast((tier) => prompt > tier.above)?.rates ?? price.base;
  return TOKEN_KINDS.reduce((sum, kind) => sum + counts[kind] * rates[kind], 0) / 1e6;
}
