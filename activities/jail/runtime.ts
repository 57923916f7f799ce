import { UserError } from "../../domain/errors.ts";
import type { RunConfig } from "../../domain/review/run.ts";
import { type Grant, needsPrice } from "../../domain/spend/budget.ts";
import { dearestRates } from "../../domain/spend/charge.ts";
import { findPrice, unpricedMessage } from "../../domain/spend/prices.ts";
import { findAgentPackage } from "../../infra/agents/packages.ts";
import { modelApis, type Upstreams } from "../../infra/config/model-upstreams.ts";
import { BUILTIN_AGENT, type JailSpec } from "../../infra/jail/jail.ts";
import { type InstallWatch, installedAgent, modelVariables } from "./installed-agent.ts";

type Launch = Pick<JailSpec, "command" | "toolServer" | "env" | "tools">;

/** The command line and variables that start a run's agent, for any job. An agent program is installed if need be. */
export async function launchOf(
  config: RunConfig,
  grant: Grant,
  upstreams: Upstreams,
  watch: InstallWatch = {},
): Promise<Launch> {
  const agent = findAgentPackage(config.runtime);
  if (agent) return installedAgent(agent, config, upstreams, watch);
  if (config.runtime === "builtin") return builtin(config, grant, upstreams);
  if (config.runtime === "custom" && config.command) return { command: config.command, env: modelVariables(config) };
  throw new UserError(`The ${config.runtime} runtime has no agent to run. Choose another runtime.`);
}

function builtin(config: RunConfig, { allowance }: Grant, upstreams: Upstreams): Launch {
  const { provider, model, prices, seconds } = config;
  const upstream = provider && upstreams[provider];
  if (!upstream || !model) throw new UserError("The built-in agent has no model key. Set one and try again.");
  const env: Record<string, string> = {
    ASSAY_PROVIDER: provider,
    ...modelVariables(config),
    ASSAY_MODEL_API: modelApis(provider, model, upstream).join(","),
    ASSAY_SECONDS: String(seconds),
    ASSAY_TOKENS_LEFT: String(allowance.tokens),
    ASSAY_REQUESTS_LEFT: String(allowance.requests),
  };
  const price = allowance.usd === null ? null : findPrice(provider, model, prices);
  if (!price && needsPrice(allowance)) throw new UserError(unpricedMessage(model));
  if (price) {
    const rates = dearestRates(price);
    env.ASSAY_USD_LEFT = String(allowance.usd);
    env.ASSAY_USD_PER_INPUT_TOKEN = String(rates.input / 1e6);
    env.ASSAY_USD_PER_OUTPUT_TOKEN = String(rates.output / 1e6);
  }
  return { ...BUILTIN_AGENT, env };
}
