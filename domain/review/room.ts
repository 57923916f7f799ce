import { dearestRates } from "../spend/charge.ts";
import { findPrice } from "../spend/prices.ts";
import { MAX_GROUP_BYTES, type Room } from "./groups.ts";
import type { RunConfig } from "./run.ts";

const MAX_GROUPS = 40;
const REQUESTS_PER_GROUP = 8;
/** What the rest of a prompt and a short answer are booked at, in bytes of diff. */
const OVERHEAD_BYTES = 30_000;

/** How much diff a run's budget can read with enough left over to use tools and answer. */
export function roomFor({ runtime, limits, provider, model, prices }: RunConfig): Room {
  if (runtime === "static") return { bytes: MAX_GROUPS * MAX_GROUP_BYTES, groups: MAX_GROUPS };
  // A byte is booked as a third of a token, so the diff takes at most a third of the budget.
  const bytes = limits.tokens;
  if (runtime === "custom") return { bytes, groups: 1 };
  const groups = Math.max(1, Math.min(MAX_GROUPS, Math.floor(limits.requests / REQUESTS_PER_GROUP)));
  const price = limits.usd !== null && provider && model ? findPrice(provider, model, prices) : null;
  if (!price || limits.usd === null) return { bytes, groups };
  // Dollars are booked at a token a byte. One agent may use most of them; several must each keep room to work.
  const affordable = (limits.usd * 1e6) / dearestRates(price).input;
  if (affordable / 3 >= MAX_GROUP_BYTES) return { bytes: Math.min(bytes, affordable / 3), groups };
  // Under a cap that buys next to nothing, the proxy's refusal is the clearer message.
  return { bytes: affordable < 2 * OVERHEAD_BYTES ? bytes : Math.min(bytes, affordable - OVERHEAD_BYTES), groups: 1 };
}
