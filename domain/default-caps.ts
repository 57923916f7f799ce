import { invalid } from "./errors.ts";
import { DEFAULT_USD } from "./limits.ts";
import type { Provider } from "./providers.ts";
import type { Settings } from "./settings.ts";
import { findPrice } from "./spend/prices.ts";

export type DollarCaps = Pick<Settings, "usd_per_review" | "usd_per_day" | "unpriced_models">;

/** A missing cap gets its default, adjusted to fit the other cap. A cap that someone set refuses unpriced models. */
export function withDefaultCaps({
  usd_per_review: review,
  usd_per_day: day,
  unpriced_models,
}: Partial<DollarCaps>): DollarCaps {
  const isUsual =
    (review ?? DEFAULT_USD.perRun) === DEFAULT_USD.perRun && (day ?? DEFAULT_USD.perDay) === DEFAULT_USD.perDay;
  // A form, or a client that sends back the settings it read, gives the default caps as numbers along with "allow".
  const isChosen = !isUsual || (unpriced_models ? unpriced_models === "refuse" : Boolean(review || day));
  return {
    usd_per_review: review === undefined ? Math.min(DEFAULT_USD.perRun, day ?? DEFAULT_USD.perRun) : review,
    usd_per_day: day === undefined ? Math.max(DEFAULT_USD.perDay, review ?? 0) : day,
    unpriced_models: isChosen ? "refuse" : "allow",
  };
}

/** Whether the settings name a model that has a price at none of these providers. Each default model has one. */
export function isUnpriced({ runtime, model, prices }: Settings, providers: readonly Provider[]): boolean {
  return runtime !== "static" && model !== null && !providers.some((provider) => findPrice(provider, model, prices));
}

/** A custom command with no `model` picks its own, which may have no price. */
export function picksItsModel({ runtime, model }: Settings): boolean {
  return runtime === "custom" && model === null;
}

/** Settings for a model with no price. Default dollar caps are dropped, and a cap that someone set throws. */
export function withoutCaps(settings: Settings, instanceCap: number | null): Settings {
  const { usd_per_review: review, usd_per_day: day, unpriced_models, model } = settings;
  const cause = `no price is known for ${JSON.stringify(model)}. Give it in \`prices\``;
  if (instanceCap !== null)
    throw invalid("prices", `This instance has a dollar cap over all repositories, but ${cause}.`);
  if (unpriced_models === "refuse" && (review ?? day) !== null)
    throw invalid("prices", `A dollar cap is set, but ${cause}, or remove the cap.`);
  return { ...settings, usd_per_review: null, usd_per_day: null };
}
