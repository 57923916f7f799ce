import type { Provider } from "./providers.ts";

/** Each has a price in spend/prices.ts, so that a dollar cap works with no set-up. */
export const DEFAULT_MODELS: Record<Provider, string> = {
  anthropic: "claude-sonnet-5-5",
  openai: "gpt-6.1-sol",
  openrouter: "anthropic/claude-sonnet-5.5",
};
