import { UserError } from "../domain/errors.ts";
import { DEFAULT_UPSTREAMS, type ModelApi, type Provider, UPSTREAM_VARIABLES } from "../domain/providers.ts";

/** The providers that a run may use. A null key stands for a local server that needs none. */
export type Upstreams = Partial<Record<Provider, { url: string; key: string | null }>>;

export function upstreamUrl(provider: Provider, env: NodeJS.ProcessEnv): string {
  const variable = UPSTREAM_VARIABLES[provider];
  const url = env[variable]?.trim() || DEFAULT_UPSTREAMS[provider];
  if (/^https?:\/\//i.test(url) && URL.canParse(url)) return url;
  throw new UserError(`${variable} must be an http or https address, such as http://127.0.0.1:11434/v1.`);
}

/** Other servers that speak for OpenAI all have Chat Completions, but few have Responses. */
export function modelApi(provider: Provider, url: string): ModelApi {
  if (provider === "anthropic") return "messages";
  return provider === "openai" && new URL(url).origin === DEFAULT_UPSTREAMS.openai ? "responses" : "chat";
}
