import { invalid } from "../errors.ts";
import { COMPANY } from "../payer.ts";
import type { Provider } from "../providers.ts";
import type { RunConfig } from "../run.ts";
import type { Settings } from "../settings.ts";
import { highestRates } from "../spend/charge.ts";
import { findPrice, type Prices } from "../spend/prices.ts";
import type { Auditor } from "./plan.ts";

export const MAX_MODELS = 8;

/** The default models of an audit. Each is in the price table, so that a dollar cap works with no set-up. */
export const AUDIT_MODELS: Record<Provider, string[]> = {
  anthropic: ["claude-haiku-5-5", "claude-haiku-4-5"],
  openai: ["gpt-6-luna", "gpt-5.4-mini"],
  openrouter: ["deepseek/deepseek-v4-flash", "z-ai/glm-5.3-flash", "qwen/qwen3-coder-next"],
};

/**
 * Pairs each model with the first of `providers` that has a price for it, or else with the first provider.
 * With the custom runtime and no model named, the command is the only auditor.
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
  if (models.length > MAX_MODELS) throw invalid("models", `An audit asks at most ${MAX_MODELS} models. Name fewer.`);
  return (models.length === 0 && first ? AUDIT_MODELS[first] : models).map((model) => ({
    model,
    provider: providers.find((seller) => findPrice(seller, model, {})) ?? first ?? null,
  }));
}

/**
 * The auditors for an audit that someone other than the payer starts. Only models that the settings allow are accepted:
 * the review model, those in `prices`, and the provider's default audit models if no review model is set.
 */
export function payerApprovedAuditors(
  asked: string[],
  [first]: Provider[],
  agent: Pick<RunConfig, "runtime" | "provider" | "model" | "payer">,
  settings: Pick<Settings, "model" | "prices">,
): Auditor[] {
  const provider = agent.provider ?? first;
  const usual = settings.model === null && provider ? AUDIT_MODELS[provider] : [];
  const agreed = [...new Set([...(agent.model ? [agent.model] : []), ...usual, ...Object.keys(settings.prices)])];
  const named = asked.length === 0 && settings.model !== null && agent.runtime !== "custom" ? [settings.model] : asked;
  const auditors = chooseAuditors(named, provider ? [provider] : [], agent);
  const other = auditors.find(({ model }) => model !== null && !agreed.includes(model));
  if (!other) return auditors;
  const [model, choice] = [JSON.stringify(other.model), `Choose from ${agreed.join(", ")}`];
  const message =
    agent.payer === COMPANY
      ? `The company's key pays for this audit, and the settings do not allow ${model}. ${choice}, or have an admin add it to \`prices\`.`
      : `${agent.payer} pays for this audit, and has not agreed to ${model}. ${choice}, or ask them to start it.`;
  throw invalid("models", message);
}

/** In dollars per million input tokens. Zero when no price is known. */
export function highestInputRate(auditors: Auditor[], prices: Prices): number {
  const known = auditors.flatMap(
    ({ provider, model }) => (provider && model && findPrice(provider, model, prices)) || [],
  );
  return Math.max(0, ...known.map((price) => highestRates(price).input));
}
