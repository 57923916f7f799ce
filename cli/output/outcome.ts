import { completedCheck } from "../../domain/check.ts";
import { messageOf, UserError } from "../../domain/errors.ts";
import { withoutControls } from "../../domain/markdown/characters.ts";
import { plainText } from "../../domain/markdown/text.ts";
import { isBlocked, type Report } from "../../domain/report.ts";
import { NO_USAGE } from "../../domain/spend/budget.ts";
import { Interrupted } from "../interruption.ts";
import type { Format } from "../local/options.ts";

/** The report of a review that could not begin, or that was not waited for. */
export function reportOfError(error: unknown): Report {
  const message =
    error instanceof UserError ? error.message : `Assay met a fault (${messageOf(error)}). "assay doctor" may say why.`;
  const isCancelled = error instanceof Interrupted;
  return {
    check: isCancelled
      ? completedCheck("cancelled", "Cancelled", plainText(message))
      : completedCheck("failure", "The review could not run", plainText(message)),
    summary: "",
    baseSha: null,
    reviewedSha: null,
    findings: [],
    files: { reviewed: [], skipped: [] },
    run: { number: 1, kind: "review", state: isCancelled ? "cancelled" : "failed", error: message, usage: NO_USAGE },
    transcript: [],
  };
}

export async function print(report: Report, format: Format): Promise<void> {
  const { formatReport, terminalOptions } = await import("./format.ts");
  const { stdout, stderr } = process;
  stdout.write(formatReport(report, format, terminalOptions()));
  for (const message of [report.run.error, report.fix?.problem?.message])
    if (message) stderr.write(`assay: ${withoutControls(message)}\n`);
}

export function exitCodeOf(report: Report, signal: AbortSignal): number {
  if (signal.reason instanceof Interrupted) return signal.reason.exitCode;
  if (isBlocked(report)) return 1;
  return report.check.conclusion === "success" ? 0 : 2;
}
