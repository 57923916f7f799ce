import { DEFAULT_MODELS } from "./models.ts";
import { PROVIDER_NAMES, type Provider } from "./providers.ts";
import type { Runtime } from "./run.ts";

/** Runtimes that work with only one provider. */
const OWN_PROVIDER: Partial<Record<Runtime, Provider>> = { "claude-code": "anthropic", codex: "openai" };

/**
 * Picks a run's provider and model. A bundled runtime always gets one model, so that the proxy can refuse all others.
 * `providersWithKeys` has the preferred one first. The caller checks that the chosen one is among them.
 * `provider` is null if any that has a key will do, or none has one. `conflict` says why the one asked for cannot be used.
 */
export function agentChoice(
  runtime: Runtime,
  asked: Provider | null,
  model: string | null,
  providersWithKeys: readonly Provider[],
) {
  if (runtime === "custom" || runtime === "static") return { provider: asked, model, conflict: null };
  const provider = OWN_PROVIDER[runtime] ?? asked ?? providersWithKeys[0] ?? null;
  const conflict =
    asked && provider && asked !== provider
      ? `The ${runtime} runtime works only with ${PROVIDER_NAMES[provider]}, not with ${PROVIDER_NAMES[asked]}. Leave the provider out, or use the builtin runtime.`
      : null;
  return { provider, model: model ?? (provider && DEFAULT_MODELS[provider]), conflict };
}
