import { completedCheck } from "../domain/check.ts";
import { messageOf, UserError } from "../domain/errors.ts";
import { withoutControls } from "../domain/markdown/characters.ts";
import { plainText } from "../domain/markdown/text.ts";
import { PROVIDER_NAMES } from "../domain/providers.ts";
import { isBlocked, type Report } from "../domain/report.ts";
import { NO_USAGE } from "../domain/spend/budget.ts";
import { ensureAgent } from "../infra/agents/ensure-agent.ts";
import { findAgentPackage } from "../infra/agents/packages.ts";
import { Interrupted, interruption } from "./interruption.ts";
import { localChange } from "./local/local-change.ts";
import { modelAccess } from "./local/model-access.ts";
import type { Format, ReviewOptions } from "./local/options.ts";
import { Progress } from "./progress.ts";
import { withScratchStack } from "./with-scratch-stack.ts";

/** Returns the exit code. */
export async function review(path: string, options: ReviewOptions): Promise<number> {
  const signal = interruption();
  const progress = new Progress();
  const report = await reviewLocally(path, options, { progress, signal }).catch(reportOfError);
  progress.end();
  await print(report, options.format);
  if (signal.reason instanceof Interrupted) return signal.reason.exitCode;
  if (isBlocked(report)) return 1;
  return report.check.conclusion === "success" ? 0 : 2;
}

async function reviewLocally(
  path: string,
  options: ReviewOptions,
  watch: { progress: Progress; signal: AbortSignal },
): Promise<Report> {
  if (options.refusal) throw new UserError(options.refusal);
  const change = await localChange(path, options);
  const access = await modelAccess(options, process.env);
  for (const note of change.notes) watch.progress.line(note);
  const program = findAgentPackage(access.config.runtime);
  if (program) await ensureAgent(program, watch.progress.line, watch.signal);
  return withScratchStack(
    watch,
    () => import("./local/pipeline.ts"),
    ({ runPipeline }, stack, jail) => {
      const { provider, model, runtime } = access.config;
      const agent =
        runtime !== "custom" && provider
          ? `${model} (${program?.title ?? PROVIDER_NAMES[provider]})`
          : runtime === "static"
            ? "the static analyzers alone"
            : "a custom command";
      watch.progress.line(`Reviewing ${change.pull.headRef} against ${change.pull.baseRef} with ${agent}`);
      watch.progress.showDoing("Reviewing");
      return runPipeline({ ...change, ...access, ...watch }, stack, jail);
    },
  );
}

function reportOfError(error: unknown): Report {
  const message =
    error instanceof UserError ? error.message : `Assay met a fault (${messageOf(error)}). "assay doctor" may say why.`;
  return {
    check: completedCheck("failure", "The review could not run", plainText(message)),
    summary: "",
    baseSha: null,
    reviewedSha: null,
    findings: [],
    files: { reviewed: [], skipped: [] },
    run: { number: 1, kind: "review", state: "failed", error: message, usage: NO_USAGE },
    transcript: [],
  };
}

export async function print(report: Report, format: Format): Promise<void> {
  const { formatReport, terminalOptions } = await import("./output/format.ts");
  const { stdout, stderr } = process;
  stdout.write(formatReport(report, format, terminalOptions()));
  if (report.run.error) stderr.write(`assay: ${withoutControls(report.run.error)}\n`);
}
