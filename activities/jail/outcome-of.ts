import { shorten, withoutControls } from "../../domain/markdown/characters.ts";
import type { JailOutcome } from "../../domain/review/outcome.ts";
import type { Failure, RunConfig } from "../../domain/review/run.ts";
import { providerFailure } from "../../domain/upstream/provider-failure.ts";
import { counted } from "../../domain/wording.ts";
import type { JailResult, JailStop } from "../../infra/jail/jail.ts";
import type { ProxyReport } from "../../infra/proxy/proxy.ts";
import type { Job } from "./job.ts";
import type { ProviderWatch } from "./watch-provider.ts";

export interface JailEnd {
  result: JailResult;
  proxy: ProxyReport & Partial<Pick<ProviderWatch, "throwIfDown">>;
  /** The end of what the agent wrote to standard error. */
  stderr: string;
}

/** A jail that failed because its provider is down has no outcome yet, and the outage is thrown. */
export async function outcomeOf(end: JailEnd, job: Job, config: RunConfig): Promise<JailOutcome> {
  const outcome = await readEnd(end, job, config);
  if ("failure" in outcome) await end.proxy.throwIfDown?.();
  return outcome;
}

/** A failure is told by its first cause: an agent that fails after its provider did is not the news. */
async function readEnd({ result, proxy, stderr }: JailEnd, job: Job, config: RunConfig): Promise<JailOutcome> {
  if (proxy.limit) return { failure: { title: "Stopped at its spending limit", message: proxy.limit } };
  if (result.end === "stopped") return { failure: stopFailure(result.reason, config.seconds) };
  const outcome =
    result.code === 0 ? await job.read(result) : { failure: exitFailure(result.code, stderr, proxy.refusal) };
  const trouble = "failure" in outcome && proxy.providerFailure;
  return trouble ? { failure: providerFailure(trouble, config.payer) } : outcome;
}

function stopFailure(reason: JailStop, seconds: number): Failure {
  if (reason !== "time") {
    const message = `The agent passed the jail's limit on ${reason}, so it was stopped. Its transcript shows what it was doing.`;
    return { title: `Stopped at its limit on ${reason}`, message };
  }
  const limit = seconds % 60 === 0 ? counted(seconds / 60, "minute") : counted(seconds, "second");
  const message = `The run reached its time limit of ${limit}, so it was stopped. Raise the limit or split the change.`;
  return { title: "Stopped at its time limit", message };
}

function exitFailure(code: number, stderr: string, refusal: string | null): Failure {
  const lastLine = withoutControls(stderr).trim().split("\n").at(-1) ?? "";
  const said = lastLine === "" ? "." : `: ${shorten(lastLine, 400)}`;
  const refused = refusal && !lastLine.includes(refusal) ? ` The proxy refused a request: ${refusal}` : "";
  return { title: "The agent failed", message: `The agent exited with status ${code}${said}${refused}` };
}
