import { agentCommand } from "../activities/jail/agent-command.ts";
import { UserError } from "../domain/errors.ts";
import { withoutControls } from "../domain/markdown/characters.ts";
import { PROVIDER_NAMES, UPSTREAM_VARIABLES } from "../domain/providers.ts";
import type { RunConfig } from "../domain/run.ts";
import { Budget, formatUsage, NO_USAGE } from "../domain/spend/budget.ts";
import { findPrice } from "../domain/spend/prices.ts";
import { providerFailure } from "../domain/upstream/provider-failure.ts";
import type { Upstreams } from "../infra/config/model-upstreams.ts";
import { DEFAULT_JAIL_LIMITS, type Jail } from "../infra/jail/jail.ts";
import { createProxy, type ProxyReport } from "../infra/proxy/proxy.ts";

const PROMPT = "This is a test of tool calling. Call the list_files tool now, and write nothing else.";

/** Has the built-in agent ask for one tool call, from a jail and through the proxy. Throws with the cause and the fix. */
export async function checkModel(
  config: RunConfig,
  upstreams: Upstreams,
  jail: Jail,
  progress: (line: string) => void,
): Promise<string> {
  const { provider, model, prices, seconds } = config;
  if (!provider || !model) throw new Error("The built-in agent was given no model.");
  const name = `${model} (${PROVIDER_NAMES[provider]})`;
  const grant = new Budget("doctor", config.limits).grant();
  const { command, env } = await agentCommand(config, grant, upstreams);

  let usage = NO_USAGE;
  let stderr = "";
  let report: ProxyReport | undefined;
  const proxy = createProxy({
    grant,
    // No run follows, so there is nothing to record the booking for, and no database is needed.
    journal: { add: () => {}, commit: async () => true },
    upstreams,
    models: [model],
    prices,
    onStop: () => {},
    onSpend: (spent) => {
      usage = spent;
    },
  });
  progress(`Asking ${name} for a tool call`);
  const result = await jail
    .run({
      checkout: async () => {},
      command: `${command} --check-model`,
      job: "review",
      prompt: PROMPT,
      env,
      limits: { ...DEFAULT_JAIL_LIMITS, seconds },
      signal: new AbortController().signal,
      onModelConnection: proxy.accept,
      onOutput(stream, text) {
        if (stream === "stderr") stderr += text;
      },
    })
    .finally(async () => {
      report = await proxy.close({ drainMs: 0 });
    });

  const problem = (message: string) => new UserError(withoutControls(`${name}: ${message}`));
  if (result.end === "stopped") {
    const fix = `Check the model's speed, the network and the address (${UPSTREAM_VARIABLES[provider]}).`;
    throw problem(`There was no whole answer within ${seconds} seconds. ${fix}`);
  }
  const lines = stderr.split("\n").filter(Boolean);
  const failure = result.code === 0 ? null : (lines.pop() ?? `The agent exited with status ${result.code}.`);
  for (const line of lines) progress(`  ${line}`);
  if (failure) throw problem(report?.providerFailure ? providerFailure(report.providerFailure, null).message : failure);
  const unpriced = findPrice(provider, model, prices)
    ? ""
    : "No price is known: a dollar cap needs one, in --prices or `prices`.";
  return [`${name} called a tool: ${formatUsage(usage)}.`, result.stdout.trim(), unpriced].filter(Boolean).join(" ");
}
