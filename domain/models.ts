import type { Provider } from "./providers.ts";

/** Each has a price in the price table, so that a dollar cap works with no set-up. */
export const DEFAULT_MODELS: Record<Provider, string> = {
  anthropic: "claude-sonnet-5-5",
  openai: "gpt-6.1-sol",
  openrouter: "anthropic/claude-sonnet-5.5",
};

/** How hard a model thinks. */
export const EFFORTS = ["low", "medium", "high"] as const;
export type Effort = (typeof EFFORTS)[number];

/** This model always thinks, and at its default effort of high it can spend its whole output cap on thinking. */
const DEFAULT_CLAUDE = /claude-sonnet-5[-.]5/;
/** The models known to refuse an effort. Any other is taken to accept one until its server says otherwise. */
const TAKES_NO_EFFORT =
  /claude-(3|haiku-4|sonnet-4(?![-.]6)|opus-4(?![-.][5-9]))|gpt-[34]|gpt-5-chat|o1-(mini|preview)/;

export function takesEffort(model: string): boolean {
  return !TAKES_NO_EFFORT.test(model);
}

/** The effort to ask of a model. Null leaves it to the provider. */
export function effortFor(model: string, chosen: Effort | null | undefined): Effort | null {
  if (!takesEffort(model)) return null;
  return chosen ?? (DEFAULT_CLAUDE.test(model) ? "medium" : null);
}
