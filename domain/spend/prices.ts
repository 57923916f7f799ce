import { calcPrice, type ModelPrice } from "@pydantic/genai-prices";
import { z } from "zod";
import type { Provider } from "../providers.ts";
import type { TokenKind } from "./token-counts.ts";

const RATE_HINT = "must be a number of dollars per million tokens, from 0 to 1,000,000";
const rate = z.number(RATE_HINT).min(0, RATE_HINT).max(1e6, RATE_HINT);

export const pricesSchema = z.record(
  z.string().min(1),
  z.strictObject(
    { input: rate, output: rate, cache_read: rate.optional(), cache_write: rate.optional() },
    'must have "input" and "output", and may have only "cache_read" and "cache_write" besides',
  ),
  'must map model names to prices, such as {"my-model": {"input": 3, "output": 15}}',
);
export type Prices = z.infer<typeof pricesSchema>;

/** Dollars per million tokens. */
type Rates = Record<TokenKind, number>;

export interface Price {
  base: Rates;
  /** In rising order. A tier's rates apply to the whole of a request that has more than `above` input tokens. */
  tiers: { above: number; rates: Rates }[];
}

/** What Anthropic and OpenAI add for a cache write. Assumed when a price omits it, so that a cap errs on the safe side. */
const CACHE_WRITE_PREMIUM = 1.25;

export function findPrice(provider: Provider, model: string, prices: Prices): Price | null {
  const given = Object.hasOwn(prices, model) ? prices[model] : undefined;
  if (!given) return tablePrice(provider, model);
  const { input, output, cache_read = input, cache_write = input * CACHE_WRITE_PREMIUM } = given;
  return { base: { input, output, cacheRead: cache_read, cacheWrite: cache_write }, tiers: [] };
}

export type PriceFinder = (provider: Provider, model: string) => Price | null;

/** Searching the table is slow, and an agent asks for the same model again and again. */
export function priceFinder(prices: Prices): PriceFinder {
  let last: { provider: Provider; model: string; price: Price | null } | undefined;
  return (provider, model) => {
    if (last?.provider !== provider || last.model !== model) {
      last = { provider, model, price: findPrice(provider, model, prices) };
    }
    return last.price;
  };
}

export function unpricedMessage(model: string): string {
  return (
    `A dollar cap is set, but no price is known for the model ${JSON.stringify(model)}. ` +
    "Give its price in the `prices` setting or with --prices FILE, or remove the cap."
  );
}

function tablePrice(provider: Provider, model: string): Price | null {
  const listed = calcPrice({}, model, { providerId: provider })?.model_price;
  if (!listed) return null;
  // The table leaves the rates out both for free models and for those not priced by the token.
  if ((listed.input_mtok === undefined || listed.output_mtok === undefined) && !model.endsWith(":free")) return null;
  const starts = Object.values(listed).flatMap((entry) =>
    typeof entry === "object" ? entry.tiers.map((tier) => tier.start) : [],
  );
  return {
    base: tableRates(listed, 0),
    tiers: [...new Set(starts)].sort((a, b) => a - b).map((above) => ({ above, rates: tableRates(listed, above + 1) })),
  };
}

function tableRates(listed: ModelPrice, inputTokens: number): Rates {
  const rateOf = (entry: ModelPrice[string]) =>
    typeof entry === "object" ? (entry.tiers.findLast((tier) => inputTokens > tier.start)?.price ?? entry.base) : entry;
  const input = rateOf(listed.input_mtok) ?? 0;
  return {
    input,
    output: Math.max(rateOf(listed.output_mtok) ?? 0, rateOf(listed.output_reasoning_mtok) ?? 0),
    cacheRead: rateOf(listed.cache_read_mtok) ?? input,
    cacheWrite: rateOf(listed.cache_write_mtok) ?? input,
  };
}

/** The names of OpenAI's own models, under a gateway's prefix too. */
const OPENAI_MODEL = /(^|\/)(gpt-\d|o\d|codex-|chatgpt-)/;

export const isOpenAiModel = (model: string) => OPENAI_MODEL.test(model);

/**
 * What a model costs in the `service_tier` that an answer names, as a multiple of its standard price.
 * The price table has no such rates. `fast` is the newer name of `priority`.
 */
export function serviceTierFactor(model: string, tier: string | undefined): number {
  if (tier === "ultrafast") return 6;
  if (tier === "priority" || tier === "fast") return /\bgpt-5\.5/.test(model) ? 2.5 : 2;
  return tier === "flex" && isOpenAiModel(model) ? 0.5 : 1;
}
