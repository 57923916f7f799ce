import { UserError } from "../../domain/errors.ts";
import {
  DEFAULT_UPSTREAMS,
  type ModelApi,
  type OpenAiApi,
  type Provider,
  UPSTREAM_VARIABLES,
} from "../../domain/providers.ts";
import type { UpstreamAddress } from "../../domain/upstream/address.ts";

interface UpstreamAccess extends UpstreamAddress {
  /** The choice made in ASSAY_OPENAI_API, which applies only to the `openai` provider. */
  openAiApi?: OpenAiApi | null;
}

/** The providers that a run may use. */
export type Upstreams = Partial<Record<Provider, UpstreamAccess>>;

export function upstreamUrl(provider: Provider, env: NodeJS.ProcessEnv): string {
  const variable = UPSTREAM_VARIABLES[provider];
  const url = env[variable]?.trim() || DEFAULT_UPSTREAMS[provider];
  if (/^https?:\/\//i.test(url) && URL.canParse(url)) return url;
  throw new UserError(`${variable} must be an http or https address, such as http://127.0.0.1:11434/v1.`);
}

export function readOpenAiApi(env: NodeJS.ProcessEnv): OpenAiApi | null {
  const api = env.ASSAY_OPENAI_API?.trim().toLowerCase() || null;
  if (api === null || api === "responses" || api === "chat") return api;
  throw new UserError(`ASSAY_OPENAI_API must be responses or chat, not ${JSON.stringify(api)}. Correct or unset it.`);
}

/** OpenAI's newer models refuse tools in Chat Completions, wherever they are served. */
const NEEDS_RESPONSES = /gpt-(5\.[4-9]|[6-9])|codex/;

/**
 * The APIs to try, the likeliest first. Every OpenAI-compatible server has Chat Completions and only some have
 * Responses, while a deployment's name can hide its model.
 */
export function modelApis(
  provider: Provider,
  model: string,
  { url, openAiApi }: Omit<UpstreamAccess, "key">,
): ModelApi[] {
  if (provider === "anthropic") return ["messages"];
  if (provider === "openrouter") return ["chat"];
  if (openAiApi) return [openAiApi];
  if (/(^|\.)api\.openai\.com$/.test(new URL(url).hostname)) return ["responses"];
  return NEEDS_RESPONSES.test(model) ? ["responses", "chat"] : ["chat", "responses"];
}
