import { parseObject } from "../../domain/json.ts";
import type { Provider } from "../../domain/providers.ts";
import { errorIn } from "../../domain/spend/answer.ts";
import type { UpstreamAddress } from "../../domain/upstream/address.ts";
import { type CredentialRefusal, credentialRefusal } from "../../domain/upstream/provider-failure.ts";
import { DEFAULT_TIMEOUTS, Upstream } from "./upstream.ts";
import { collect } from "./upstream-answer.ts";

const TIMEOUT_MS = 3000;
/** Requests that are free and need a key. OpenRouter lists its models for anyone. */
const FREE_PATHS: Record<Provider, string> = { anthropic: "/models", openai: "/models", openrouter: "/key" };

/** What the provider refuses. Null when it takes the key, and also when it cannot be asked. */
export async function checkKey(provider: Provider, address: UpstreamAddress): Promise<CredentialRefusal | null> {
  const answer = await sendFreeRequest(provider, address);
  // A restricted OpenAI key may run models without the right to list them.
  if (!answer || answer.status < 400 || /missing scopes/i.test(answer.error)) return null;
  const { status, error } = answer;
  return credentialRefusal({ status, message: errorIn(parseObject(error) ?? {})?.message ?? error });
}

/** Whether the provider fails even a request that runs no model. */
export async function isProviderDown(provider: Provider, address: UpstreamAddress): Promise<boolean> {
  const answer = await sendFreeRequest(provider, address);
  return !answer || answer.status >= 500;
}

/** Null when there is no answer. */
async function sendFreeRequest(provider: Provider, address: UpstreamAddress) {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const upstream = new Upstream(provider, address, { ...DEFAULT_TIMEOUTS, connectMs: TIMEOUT_MS });
  const headers = provider === "anthropic" ? { "anthropic-version": "2023-06-01" } : undefined;
  // The signal alone does not end the wait for a connection.
  signal.addEventListener("abort", () => void upstream.close());
  try {
    const request = { path: FREE_PATHS[provider], headers: { ...headers }, body: null, signal };
    const { status, text } = await upstream.send(request, () => {});
    return { status, error: status < 400 ? "" : await collect(text) };
  } catch {
    return null;
  } finally {
    await upstream.close();
  }
}
