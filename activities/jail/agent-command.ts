import { UserError } from "../../domain/errors.ts";
import { effortFor } from "../../domain/models.ts";
import type { RunConfig } from "../../domain/run.ts";
import { type Grant, needsPrice } from "../../domain/spend/budget.ts";
import { highestRates } from "../../domain/spend/charge.ts";
import { findPrice, unpricedMessage } from "../../domain/spend/prices.ts";
import { type AgentPackage, ensureAgent } from "../../infra/agents/ensure-agent.ts";
import { findAgentPackage } from "../../infra/agents/packages.ts";
import { modelApis, type Upstreams } from "../../infra/config/model-upstreams.ts";
import { JAIL_PROGRAMS, JAIL_TOOLS, type JailSpec } from "../../infra/jail/jail.ts";
import { BUILTIN_AGENT } from "../../infra/jail/programs.ts";

type AgentCommand = Pick<JailSpec, "command" | "toolServer" | "env" | "tools">;

/** The command line and variables that start a run's agent, for any job. An agent program is installed if need be. */
export async function agentCommand(
  config: RunConfig,
  grant: Grant,
  upstreams: Upstreams,
  signal?: AbortSignal,
): Promise<AgentCommand> {
  const agent = findAgentPackage(config.runtime);
  if (agent) return installedAgent(agent, config, upstreams, signal);
  if (config.runtime === "builtin") return builtinAgent(config, grant, upstreams);
  if (config.runtime === "custom" && config.command) return { command: config.command, env: modelVariables(config) };
  throw new UserError(`The ${config.runtime} runtime has no agent to run. Choose another runtime.`);
}

function builtinAgent(config: RunConfig, { allowance }: Grant, upstreams: Upstreams): AgentCommand {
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
    const rates = highestRates(price);
    env.ASSAY_USD_LEFT = String(allowance.usd);
    env.ASSAY_USD_PER_INPUT_TOKEN = String(rates.input / 1e6);
    env.ASSAY_USD_PER_OUTPUT_TOKEN = String(rates.output / 1e6);
  }
  return { ...BUILTIN_AGENT, env };
}

/** What every runtime is told about the model. */
function modelVariables({ model, effort: chosen }: RunConfig): Record<string, string> {
  const effort = effortFor(model ?? "", chosen);
  return { ...(model && { ASSAY_MODEL: model }), ...(effort && { ASSAY_EFFORT: effort }) };
}

/** Claude Code or Codex. Their command lines are in `reviewer/runtimes/`, where the proxy's address is known. */
async function installedAgent(
  agent: AgentPackage,
  config: RunConfig,
  upstreams: Upstreams,
  signal?: AbortSignal,
): Promise<AgentCommand> {
  const { provider, model } = config;
  if (!provider || !upstreams[provider] || !model)
    throw new UserError(`${agent.title} has no model key. Set one and try again.`);
  return {
    command: `exec node ${JAIL_PROGRAMS}/runtimes.cjs ${agent.name} ${JAIL_TOOLS}/${agent.name}/${agent.program}`,
    env: modelVariables(config),
    tools: { [agent.name]: await ensureAgent(agent, () => {}, signal) },
  };
}
