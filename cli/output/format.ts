import type { Report } from "../../domain/report.ts";
import type { Format } from "../local/options.ts";
import { formatJson } from "./json.ts";
import { formatMarkdown } from "./markdown.ts";
import { formatSarif } from "./sarif.ts";
import { formatText, type TextOptions } from "./text.ts";

const FORMATTERS = { text: formatText, json: formatJson, markdown: formatMarkdown, sarif: formatSarif };

/** What goes to standard output. It ends with a line break unless it is empty. */
export function formatReport(report: Report, format: Format, options: TextOptions): string {
  const output = FORMATTERS[format](report, options);
  return output === "" ? "" : `${output}\n`;
}

/** How text should look on standard output. */
export function terminalOptions(): TextOptions {
  const { stdout, env } = process;
  const color =
    !env.NO_COLOR && (Boolean(env.FORCE_COLOR && env.FORCE_COLOR !== "0") || (stdout.isTTY && env.TERM !== "dumb"));
  return { color: Boolean(color), width: Math.min(stdout.columns || 100, 120) };
}
