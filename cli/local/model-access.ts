import { agentChoice } from "../../domain/agent-choice.ts";
import { UserError } from "../../domain/errors.ts";
import { KEY_VARIABLES, PROVIDERS, type Provider, UPSTREAM_VARIABLES } from "../../domain/providers.ts";
import { type RunConfig, stepsOf } from "../../domain/run.ts";
import { CREDENTIAL, WORKSPACE_VARIABLE } from "../../domain/upstream/address.ts";
import { misplacedKey } from "../../domain/upstream/key-issuer.ts";
import { readOpenAiApi, type Upstreams, upstreamUrl } from "../../infra/config/model-upstreams.ts";
import { type AgentOptions, limitsOf } from "./options.ts";

export interface ModelAccess {
  config: RunConfig;
  upstreams: Upstreams;
  /** Those that can be reached, the preferred one first. */
  providers: Provider[];
}

/** Works out the agent, provider, model and limits from the flags and the environment. */
export async function modelAccess(options: AgentOptions, env: NodeJS.ProcessEnv): Promise<ModelAccess> {
  const runtime = runtimeOf(options);
  if (runtime === "static" && options.instructions)
    throw new UserError("--instructions are for an agent, and --runtime static has none. Leave one of them out.");
  const choose = (available: Provider[]) =>
    agentChoice(runtime, options.provider ?? null, options.model?.trim() || null, available);
  const { provider: fixed, conflict } = choose([]);
  if (conflict) throw new UserError(conflict);
  const upstreams = upstreamsIn(env, fixed ? [fixed] : PROVIDERS);
  // A key in the wrong variable may be there for another program, so it stops only a run that would use it.
  const preferred = choose(providersOf(upstreams)).provider;
  for (const name of providersOf(upstreams)) {
    const misplaced = upstreams[name] && misplacedKey(name, upstreams[name]);
    if (!misplaced) continue;
    delete upstreams[name];
    const isNeeded = runtime !== "static" && (name === preferred || providersOf(upstreams).length === 0);
    if (isNeeded) throw new UserError(`${KEY_VARIABLES[name]}: ${misplaced}`);
  }
  const available = providersOf(upstreams);
  if (available.length === 0 && runtime !== "custom" && runtime !== "static") throw noKey(fixed);
  const { provider, model } = choose(available);
  const prices =
    options.prices === undefined ? {} : await (await import("./read-prices.ts")).readPrices(options.prices);
  const limits = limitsOf(options);
  return {
    config: {
      runtime,
      command: options.command ?? null,
      provider,
      model,
      effort: options.effort ?? null,
      limits,
      seconds: options.timeout,
      prices,
      payer: null,
      ...stepsOf(runtime, options),
      environment: options.environment ?? "if configured",
      blockOn: options.blockOn,
      instructions: options.instructions || undefined,
      agent: "assay",
    },
    upstreams,
    providers: available,
  };
}

function runtimeOf({ command, runtime = command === undefined ? "builtin" : "custom" }: AgentOptions) {
  if (runtime === "custom" && !command?.trim())
    throw new UserError("--runtime custom needs --command, the reviewer to run in the jail.");
  if (runtime !== "custom" && command !== undefined)
    throw new UserError("--command goes with --runtime custom. Leave one of them out.");
  return runtime;
}

function upstreamsIn(env: NodeJS.ProcessEnv, providers: readonly Provider[]): Upstreams {
  const upstreams: Upstreams = {};
  for (const provider of providers) {
    const key = credentialIn(env, KEY_VARIABLES[provider]);
    const workspace = provider === "anthropic" ? credentialIn(env, WORKSPACE_VARIABLE) : null;
    if (key || env[UPSTREAM_VARIABLES[provider]]?.trim())
      upstreams[provider] = { url: upstreamUrl(provider, env), key, workspace, openAiApi: readOpenAiApi(env) };
  }
  return upstreams;
}

function credentialIn(env: NodeJS.ProcessEnv, variable: string): string | null {
  const value = env[variable]?.trim() || null;
  if (value === null || CREDENTIAL.test(value)) return value;
  throw new UserError(`${variable} holds a space or a character that no key has. Set it again.`);
}

/** One with a key comes before a server that needs none. */
function providersOf(upstreams: Upstreams): Provider[] {
  const reachable = PROVIDERS.filter((name) => upstreams[name]);
  return reachable.sort((a, b) => Number(!upstreams[a]?.key) - Number(!upstreams[b]?.key));
}

function noKey(chosen: Provider | null): UserError {
  const variables = chosen ? KEY_VARIABLES[chosen] : `one of ${Object.values(KEY_VARIABLES).join(", ")}`;
  return new UserError(
    `No model key is set. Set ${variables}, or point ${UPSTREAM_VARIABLES[chosen ?? "openai"]} at a local server. "assay demo" needs no key.`,
  );
}
