import { z } from "zod";
import { AGENT_ROLES } from "../../domain/jail-protocol.ts";
import { EFFORTS } from "../../domain/models.ts";
import { KEY_VARIABLES, MODEL_APIS, PROVIDERS } from "../../domain/providers.ts";

export type Settings = ReturnType<typeof readSettings>;

const text = z.string().min(1);
const amount = text.transform(Number).pipe(z.number().nonnegative());
const apis = text.transform((list) => list.split(",")).pipe(z.tuple([z.enum(MODEL_APIS)], z.enum(MODEL_APIS)));

export function readSettings(env: NodeJS.ProcessEnv) {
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
    /** The API to turn to if the server does not serve the model by the first. */
    fallbackApi,
    effort: read("ASSAY_EFFORT", z.enum(EFFORTS).optional()),
    /** The proxy's address. */
    baseURL: address.replace(/(\/v1)?\/?$/, "/v1"),
    apiKey: read(KEY_VARIABLES[provider], text),
    seconds: read("ASSAY_SECONDS", amount),
    allowance: { requests: read("ASSAY_REQUESTS_LEFT", amount), tokens: read("ASSAY_TOKENS_LEFT", amount), usd },
    /** The user's limit for the whole run, whatever this launch was granted. */
    runRequests: Number(env.ASSAY_RUN_REQUESTS),
    hasCheckpoints: env.ASSAY_CHECKPOINTS === "1",
    canTryProofs: env.ASSAY_PROOF_TRIALS === "1",
    /** Dollars per token, as the proxy books them. */
    rates: { input: rate("ASSAY_USD_PER_INPUT_TOKEN"), output: rate("ASSAY_USD_PER_OUTPUT_TOKEN") },
  };
}
