import { cancellationSignal } from "@temporalio/activity";
import type { SecretWatch } from "../../domain/analyzers/secret-watch.ts";
import type { Part } from "../../domain/review/run.ts";
import type { Grant } from "../../domain/spend/budget.ts";
import { openCheckpoints } from "../../infra/db/checkpoints.ts";
import { openGrant } from "../../infra/db/journal.ts";
import type { RunScope } from "../../infra/db/runs.ts";
import { DEFAULT_JAIL_LIMITS, type JailResult } from "../../infra/jail/jail.ts";
import { createProxy, type ProxyReport } from "../../infra/proxy/proxy.ts";
import type { Dependencies } from "../support/dependencies.ts";
import type { Job } from "./job.ts";
import type { JailEnd } from "./outcome-of.ts";
import { redactedTranscript } from "./redacted-transcript.ts";
import { launchOf } from "./runtime.ts";
import { watchProvider } from "./watch-provider.ts";

/** Answers still in flight after this are charged as booked. A cancelled run should not hold up the next. */
const DRAIN_AFTER_CANCEL_MS = 2000;
const KEPT_STDERR = 4000;

/** Runs a job in a jail, with a proxy that books each model request against the grant. */
export async function runMetered(
  deps: Dependencies,
  context: RunScope,
  { job, part, grant, secrets }: { job: Job; part: Part; grant: Grant; secrets: SecretWatch },
): Promise<JailEnd> {
  const { id: runId, config } = context.run;
  const upstreams = job.program ? {} : await deps.upstreamsOf(context);
  const launch = job.program ?? (await launchOf(config, grant, upstreams, { signal: cancellationSignal() }));
  const isBuiltin = !job.program && config.runtime === "builtin";
  const journal = await openGrant(deps.db, grant.id, runId);
  if (!journal) throw new Error("The grant was closed before its jail started");
  // A fix's work is in its clone, which is lost with the jail.
  const canResume = isBuiltin && job.job !== "fix";
  const checkpoints = canResume ? await openCheckpoints(deps.db, grant.id, runId, part) : undefined;
  const provider = job.program ? undefined : await watchProvider(deps, context, { part, grant, upstreams, canResume });

  const cancelled = cancellationSignal();
  const stop = new AbortController();
  const permit =
    provider &&
    (await deps.spendGuard?.permitFor(context, {
      part,
      grantId: grant.id,
      upstreams,
      signal: AbortSignal.any([stop.signal, provider.watch.signal]),
      pause: (wait) => provider.watch.pause(wait),
    }));
  const transcript = redactedTranscript(deps, runId, secrets);
  const proxy = createProxy({
    grant,
    journal,
    permit,
    checkpoints,
    upstreams,
    models: config.model ? [config.model] : [],
    prices: config.prices,
    watch: provider?.watch,
    onRequest: (request) => secrets.learnFromJson(request),
    onStop: () => stop.abort(),
    onSpend: (usage) => deps.observer?.onSpend(grant.id, usage),
  });
  let stderr = "";
  let result: JailResult;
  let report: ProxyReport;
  try {
    result = await deps.jail.run({
      ...job,
      ...launch,
      env: {
        ...launch.env,
        ...(isBuiltin && { ASSAY_RUN_REQUESTS: String(grant.runLimits.requests) }),
        ...(canResume && { ASSAY_CHECKPOINTS: "1" }),
      },
      limits: { ...DEFAULT_JAIL_LIMITS, seconds: config.seconds },
      signal: AbortSignal.any([cancelled, stop.signal, ...(provider ? [provider.watch.signal] : [])]),
      onModelConnection: proxy.accept,
      onOutput(stream, text) {
        if (stream === "stderr") stderr = (stderr + text).slice(-KEPT_STDERR);
        if (!job.program || stream === "stderr") transcript.write(stream, text);
      },
    });
  } finally {
    stop.abort();
    await transcript.flush();
    report = await proxy.close(cancelled.aborted ? { drainMs: DRAIN_AFTER_CANCEL_MS } : {});
  }
  return { result, proxy: { ...report, throwIfDown: provider?.throwIfDown }, stderr };
}
