import { describeResult, hasFailed, isNewFailure } from "../evidence/checks.ts";
import { endOfOutput } from "../evidence/output.ts";
import { type CheckRun, hasPassed } from "../evidence/types.ts";
import { detailsBlock } from "../findings/agent-prompt.ts";
import { shorten } from "../markdown/characters.ts";
import { codeBlock, codeSpan, plainText } from "../markdown/text.ts";
import { paragraphs, section } from "../wording.ts";
import type { EnvironmentReport } from "./evidence.ts";

const MAX_COMMAND = 200;
const MAX_LOG = 2000;
const MAX_LOGS = 12_000;
const MARKS = { passed: "✅", failed: "❌", warning: "⚠️" };

/** The set-up, or one check. Every text is plain. */
export interface EnvironmentStep {
  name: string;
  command: string | null;
  /** Only a failure that the change brought is "failed". */
  state: keyof typeof MARKS;
  /** One line. */
  result: string;
  /** Empty unless something went wrong. */
  log: string;
}

export function environmentSteps(report: EnvironmentReport | undefined): EnvironmentStep[] {
  return report ? [...setUpStep(report), ...report.checks.map(checkStep)] : [];
}

function setUpStep({ setup: command, problem }: EnvironmentReport): EnvironmentStep[] {
  const name = "Set-up";
  if (!problem) return command === null ? [] : [{ name, command, state: "passed", result: "Done.", log: "" }];
  const result = `${problem.reason.replace(/\s+/g, " ")} The review went on without the dependencies.`;
  return [{ name, command, state: "warning", result, log: problem.log }];
}

function checkStep(check: CheckRun): EnvironmentStep {
  const { name, command, head, base } = check;
  if (hasPassed(head)) return { name, command, state: "passed", result: "It passed.", log: "" };
  const result = `It ${describeResult(head)}.${base ? ` On the merge base it ${describeResult(base)}.` : ""}`;
  return { name, command, state: isNewFailure(check) ? "failed" : "warning", result, log: head.output };
}

export function environmentJson({ setup, problem, checks }: EnvironmentReport) {
  const checkJson = (check: CheckRun) => ({
    name: check.name,
    command: check.command,
    passed: hasFailed(check.head) ? false : hasPassed(check.head) || null,
    new_failure: isNewFailure(check),
    result: checkStep(check).result,
    output: check.head.output,
  });
  return { setup, problem, checks: checks.map(checkJson) };
}

export function stepLine({ name, command, state, result }: EnvironmentStep): string {
  const firstLine = command?.trim().replace(/\r?\n.*/s, " …");
  const shown = firstLine === undefined ? "" : ` (${codeSpan(shorten(firstLine, MAX_COMMAND))})`;
  return `${MARKS[state]} ${plainText(name.replace(/\s+/g, " "))}${shown}: ${plainText(result)}`;
}

export function environmentText(report: EnvironmentReport | undefined): string {
  const rows = environmentSteps(report).map((step) => `- ${stepLine(step)}`);
  return section("**Set-up and checks**", rows.join("\n"));
}

/** The end of each log, for as many as fit. */
export function logsText(report: EnvironmentReport | undefined): string {
  const logs = environmentSteps(report)
    .filter(({ log }) => log !== "")
    .map(({ name, log }) => section(codeSpan(name), codeBlock(endOfLog(log), "text")));
  const appendIfFits = (text: string, log: string) =>
    text.length + log.length < MAX_LOGS ? paragraphs(text, log) : text;
  return logs.reduce(appendIfFits, "");
}

export function environmentLogs(report: EnvironmentReport | undefined): string {
  return detailsBlock("Logs of what failed", logsText(report));
}

export function endOfLog(log: string): string {
  return endOfOutput(log, MAX_LOG);
}
