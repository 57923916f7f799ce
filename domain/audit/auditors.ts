import { invalid } from "../problem.ts";
import type { Provider } from "../providers.ts";
import type { RunConfig } from "../review/run.ts";
import { dearestRates } from "../spend/charge.ts";
import { findPrice, type Prices } from "../spend/prices.ts";
import type { Auditor } from "./plan.ts";

export const MOST_MODELS = 8;

/** Each is in the price table, so that a dollar cap works with no set-up. */
export const AUDIT_MODELS: Record<Provider, string[]> = {
  anthropic: ["claude-haiku-5-5", "claude-haiku-4-5"],
  openai: ["gpt-6-luna", "gpt-5.4-mini"],
  openrouter: ["deepseek/deepseek-v4-flash", "z-ai/glm-5.3-flash", "qwen/qwen3-coder-next"],
};

/**
 * A model goes to the first of `providers` that is known to sell it, or else to the first of all.
 * A custom command for which no model is asked runs once on each part, as it does for a review.
 */
export function chooseAuditors(
  asked: string[],
  providers: Provider[],
  { runtime, provider, model }: Pick<RunConfig, "runtime" | "provider" | "model">,
): Auditor[] {
  if (runtime === "custom" && asked.length === 0) return [{ provider, model }];
  const [first] = providers;
  const models = [...new Set(asked.map((model) => model.trim()))];
  if (models.includes("")) throw invalid("models", "A model's name is empty. Name one, or leave the option out.");
  if (models.length > MOST_MODELS) throw invalid("models", `An audit asks at most ${MOST_MODELS} models. Name fewer.`);
  return (models.length === 0 && first ? AUDIT_MODELS[first] : models).map((model) => ({
    model,
    provider: providers.find((seller) => findPrice(seller, model, {})) ?? first ?? null,
  }));
}

/** In dollars per million input tokens. Zero when no price is known. */
export function dearestRateOf(auditors: Auditor[], prices: Prices): number {
  const known = auditors.flatMap(
    ({ provider, model }) => (provider && model && findPrice(provider, model, prices)) || [],
  );
  return Math.max(0, ...known.map((price) => dearestRates(price).input));
}
