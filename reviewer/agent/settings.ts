import { z } from "zod";
import { AGENT_ROLES, type AgentRole } from "../../domain/jail-protocol.ts";
import { EFFORTS, type Effort } from "../../domain/models.ts";
import { KEY_VARIABLES, MODEL_APIS, type ModelApi, PROVIDERS, type Provider } from "../../domain/providers.ts";
import type { Allowance } from "../../domain/spend/budget.ts";

/** Dollars per token, as the proxy books them. */
export interface Rates {
  input: number;
  output: number;
}

export interface ModelSettings {
  provider: Provider;
  model: string;
  api: ModelApi;
  /** The API to turn to if the server does not serve the model by the first. */
  fallbackApi?: ModelApi;
  effort?: Effort;
  /** The proxy's address, ending in `/v1`. */
  baseURL: string;
  apiKey: string;
}

export interface Settings extends ModelSettings {
  job: AgentRole;
  promptFile: string;
  seconds: number;
  allowance: Allowance;
  rates: Rates;
}

const text = z.string().min(1);
const amount = text.transform(Number).pipe(z.number().nonnegative());
const apis = text.transform((list) => list.split(",")).pipe(z.tuple([z.enum(MODEL_APIS)], z.enum(MODEL_APIS)));

export function readSettings(env: NodeJS.ProcessEnv): Settings {
  function read<T>(name: string, schema: z.ZodType<T>): T {
    const parsed = schema.safeParse(env[name]);
    if (parsed.success) return parsed.data;
    throw new Error(
      `The built-in agent cannot start: ${name} is ${env[name] ? `not valid (${env[name]})` : "not set"}.`,
    );
  }

  const provider = read("ASSAY_PROVIDER", z.enum(PROVIDERS));
  const address = read(`${provider.toUpperCase()}_BASE_URL`, z.url());
  const [api, fallbackApi] = read("ASSAY_MODEL_API", apis);
  const usd = env.ASSAY_USD_LEFT ? read("ASSAY_USD_LEFT", amount) : null;
  const rate = (name: string) => (usd === null ? 0 : read(name, amount));
  return {
    job: read("ASSAY_JOB", z.enum(AGENT_ROLES)),
    promptFile: read("ASSAY_PROMPT_FILE", text),
    provider,
    model: read("ASSAY_MODEL", text),
    api,
    fallbackApi,
    effort: read("ASSAY_EFFORT", z.enum(EFFORTS).optional()),
    baseURL: address.replace(/(\/v1)?\/?$/, "/v1"),
    apiKey: read(KEY_VARIABLES[provider], text),
    seconds: read("ASSAY_SECONDS", amount),
    allowance: { requests: read("ASSAY_REQUESTS_LEFT", amount), tokens: read("ASSAY_TOKENS_LEFT", amount), usd },
    rates: { input: rate("ASSAY_USD_PER_INPUT_TOKEN"), output: rate("ASSAY_USD_PER_OUTPUT_TOKEN") },
  };
}
