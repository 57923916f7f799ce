import { cancellationSignal } from "@temporalio/activity";
import type { SecretWatch } from "../../domain/analyzers/secret-watch.ts";
import { attemptKey, type JailOutcome } from "../../domain/review/outcome.ts";
import { providerFailure } from "../../domain/upstream/provider-failure.ts";
import { openCheckpoints } from "../../infra/db/checkpoints.ts";
import type { Journal } from "../../infra/db/journal.ts";
import type { RunScope } from "../../infra/db/runs.ts";
import { DEFAULT_JAIL_LIMITS, type JailResult } from "../../infra/jail/jail.ts";
import { createProxy, type ProxyReport } from "../../infra/proxy/proxy.ts";
import type { Dependencies } from "../support/dependencies.ts";
import { agentCommand } from "./agent-command.ts";
import { exitFailure, stopFailure } from "./failures.ts";
import { jailOutput } from "./jail-output.ts";
import type { AgentJob, JailLaunch } from "./job.ts";
import { watchProvider } from "./watch-provider.ts";

/** Answers still in flight after this are charged as booked. A cancelled run should not hold up the next. */
const DRAIN_AFTER_CANCEL_MS = 2000;

/** Runs an agent, with a proxy that books each model request against the grant. Throws if its provider is down. */
export async function runAgentJob(
  deps: Dependencies,
  runScope: RunScope,
  job: AgentJob,
  { runId, part, attempt, grant, seconds }: JailLaunch,
  secrets: SecretWatch,
  journal: Journal,
): Promise<JailOutcome> {
  const config = { ...runScope.run.config, ...job.config, seconds };
  const scope = { ...runScope, run: { ...runScope.run, config } };
  const prompt = job.cloneNote ? `${job.prompt}\n\n${job.cloneNote}\n` : job.prompt;
  await secrets.learn(prompt);

  const cancelled = cancellationSignal();
  const upstreams = await deps.upstreamsOf(scope);
  const agent = await agentCommand(config, grant, upstreams, cancelled);
  const isBuiltin = config.runtime === "builtin";
  // The work on a patch is in the clone, which is lost with the jail.
  const canResume = isBuiltin && job.patchAgainst === undefined;
  const tryProof = isBuiltin ? job.tryProof : undefined;
  const key = attemptKey(part, attempt);
  const checkpoints = canResume ? await openCheckpoints(deps.db, grant.id, runId, key) : undefined;
  const provider = await watchProvider(deps, scope, { key, grant, upstreams, canResume });

  const stop = new AbortController();
  const stopped = AbortSignal.any([stop.signal, ...(provider ? [provider.watch.signal] : [])]);
  const permit =
    provider &&
    (await deps.spendGuard?.permitFor(scope, {
      part,
      grantId: grant.id,
      upstreams,
      signal: stopped,
      pause: (wait) => provider.watch.pause(wait),
    }));
  const output = jailOutput(deps, runId, secrets);
  const proxy = createProxy({
    grant,
    journal,
    permit,
    checkpoints,
    tryProof,
    upstreams,
    models: config.model ? [config.model] : [],
    prices: config.prices,
    watch: provider?.watch,
    onRequest: (request) => secrets.learnFromJson(request),
    onStop: () => stop.abort(),
    onSpend: (usage) => deps.observer?.onSpend(grant.id, usage),
  });
  let result: JailResult;
  let report: ProxyReport;
  try {
    result = await deps.jail.run({
      ...job,
      ...agent,
      job: job.role,
      prompt,
      env: {
        ...agent.env,
        ...(isBuiltin && { ASSAY_RUN_REQUESTS: String(grant.runLimits.requests) }),
        ...(canResume && { ASSAY_CHECKPOINTS: "1" }),
        ...(tryProof && { ASSAY_PROOF_TRIALS: "1" }),
      },
      limits: { ...DEFAULT_JAIL_LIMITS, seconds },
      signal: AbortSignal.any([cancelled, stopped]),
      onModelConnection: proxy.accept,
      onOutput: output.write,
    });
  } finally {
    stop.abort();
    await output.flush();
    // On the command line no day is charged, and someone is waiting for Ctrl-C to work.
    const drainMs = deps.spendGuard ? DRAIN_AFTER_CANCEL_MS : 0;
    report = await proxy.close(cancelled.aborted ? { drainMs } : {});
  }
  cancelled.throwIfAborted();

  /** A failure names its first cause: if the provider failed and then the agent, it is the provider's. */
  async function readOutcome(): Promise<JailOutcome> {
    if (report.limit) return { failure: { title: "Stopped at its spending limit", message: report.limit } };
    if (result.end === "stopped") return { failure: stopFailure("agent", result.reason, seconds) };
    const exit = await output.exitOf(result, job);
    const outcome = exit.code === 0 ? await job.read(exit) : { failure: exitFailure("agent", exit, report.refusal) };
    const cause = "failure" in outcome && report.providerFailure;
    return cause ? { failure: providerFailure(cause, config.payer) } : outcome;
  }

  const outcome = await readOutcome();
  if ("failure" in outcome) await provider?.throwIfDown();
  return outcome;
}
