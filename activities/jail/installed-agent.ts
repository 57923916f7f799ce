import { UserError } from "../../domain/errors.ts";
import { effortFor } from "../../domain/models.ts";
import type { RunConfig } from "../../domain/review/run.ts";
import { type AgentPackage, ensureAgent } from "../../infra/agents/ensure-agent.ts";
import type { Upstreams } from "../../infra/config/model-upstreams.ts";
import { JAIL_PROGRAMS, JAIL_TOOLS, type JailSpec } from "../../infra/jail/jail.ts";
import type { Progress } from "../../infra/stack/install/installer.ts";

/** Who hears of a first use's install, and what ends it. */
export interface InstallWatch {
  progress?: Progress;
  signal?: AbortSignal;
}

/** What every runtime is told about the model. */
export function modelVariables({ model, effort: chosen }: RunConfig): Record<string, string> {
  const effort = effortFor(model ?? "", chosen);
  return { ...(model && { ASSAY_MODEL: model }), ...(effort && { ASSAY_EFFORT: effort }) };
}

/** Claude Code or Codex. Their command lines are in `reviewer/runtimes/`, where the proxy's address is known. */
export async function installedAgent(
  agent: AgentPackage,
  config: RunConfig,
  upstreams: Upstreams,
  { progress = () => {}, signal }: InstallWatch,
): Promise<Pick<JailSpec, "command" | "env" | "tools">> {
  const { provider, model } = config;
  if (!provider || !upstreams[provider] || !model)
    throw new UserError(`${agent.title} has no model key. Set one and try again.`);
  return {
    command: `exec node ${JAIL_PROGRAMS}/runtimes.mjs ${agent.name} ${JAIL_TOOLS}/${agent.name}/${agent.program}`,
    env: modelVariables(config),
    tools: { [agent.name]: await ensureAgent(agent, progress, signal) },
  };
}
