import { fieldsOf, type JsonObject } from "../json.ts";

/** The kinds of token that are priced apart. They do not overlap. */
export const TOKEN_KINDS = ["input", "cacheRead", "cacheWrite", "output"] as const;
export type TokenKind = (typeof TOKEN_KINDS)[number];

/** One answer's usage. `usd` is its cost, where the provider states it. */
export type TokenCounts = Record<TokenKind, number> & { usd: number | null };

/** Keeps sums exact and within the journal's columns, whatever a server reports. */
const MAX_AMOUNT = 1e12;

function amount(value: unknown): number | undefined {
  return typeof value === "number" && value >= 0 ? Math.min(value, MAX_AMOUNT) : undefined;
}

function count(...candidates: unknown[]): number | undefined {
  const found = candidates.map(amount).filter((value) => value !== undefined);
  return found.length === 0 ? undefined : Math.ceil(Math.max(...found));
}

/** Reads any provider's usage object. Null if it has no count of input or output. */
export function readCounts(usage: JsonObject): TokenCounts | null {
  const prompt = count(usage.prompt_tokens, usage.input_tokens);
  const output = count(usage.completion_tokens, usage.output_tokens);
  if (prompt === undefined && output === undefined) return null;

  const details = fieldsOf(usage.prompt_tokens_details ?? usage.input_tokens_details);
  const cacheRead = count(usage.cache_read_input_tokens, details.cached_tokens) ?? 0;
  const cacheWrite = count(usage.cache_creation_input_tokens, details.cache_write_tokens) ?? 0;
  // OpenAI's input count includes the cached tokens, and Anthropic's leaves them out.
  const included = count(usage.prompt_tokens, details.cached_tokens, details.cache_write_tokens) !== undefined;
  const input = Math.max(0, (prompt ?? 0) - (included ? cacheRead + cacheWrite : 0));
  // xAI and Gemini bill reasoning as output, but leave it out of that count.
  const beyondInput = (count(usage.total_tokens) ?? 0) - input - cacheRead - cacheWrite;
  const reasoning = fieldsOf(usage.completion_tokens_details ?? usage.output_tokens_details).reasoning_tokens;
  const billed = count(output, beyondInput, reasoning) ?? 0;
  const counts = { input, cacheRead, cacheWrite, output: billed, usd: statedCost(usage) };

  // Anthropic leaves compaction out of the top-level counts.
  for (const iteration of Array.isArray(usage.iterations) ? usage.iterations.map(fieldsOf) : []) {
    const extra = iteration.type === "compaction" ? readCounts(iteration) : null;
    for (const kind of TOKEN_KINDS) counts[kind] += extra?.[kind] ?? 0;
  }
  return counts;
}

const XAI_TICKS_PER_USD = 1e10;

/** With the payer's own provider key, OpenRouter's `cost` is its fee alone. */
function statedCost(usage: JsonObject): number | null {
  const ticks = amount(usage.cost_in_usd_ticks);
  if (ticks) return ticks / XAI_TICKS_PER_USD;
  const cost = amount(usage.cost);
  const billedElsewhere = usage.is_byok ? amount(fieldsOf(usage.cost_details).upstream_inference_cost) : 0;
  return cost === undefined || billedElsewhere === undefined ? null : cost + billedElsewhere;
}
