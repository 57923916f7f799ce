import picocolors from "picocolors";
import type { Colors } from "picocolors/types.js";
import { isUnread, type SkippedFile, unreadFirst } from "../../domain/diff/types.ts";
import { byImportance } from "../../domain/findings/place.ts";
import { locationOf } from "../../domain/findings/types.ts";
import { showControls } from "../../domain/markdown/characters.ts";
import { codeSpan, plainText } from "../../domain/markdown/text.ts";
import { openFindings, type Report } from "../../domain/report.ts";
import { issueRow, remarkRow } from "../../domain/review/details-text.ts";
import { endOfLog, environmentSteps, stepLine } from "../../domain/review/environment-text.ts";
import { excusedText, preMergeLine } from "../../domain/review/summary-and-check.ts";
import { formatUsage } from "../../domain/spend/budget.ts";
import { pluralize } from "../../domain/wording.ts";
import { followUpSections } from "./follow-up.ts";
import { indent, readableLines, spaced } from "./readable.ts";
import { findingLines } from "./text-finding.ts";
import { quotedLines } from "./text-proof.ts";

export interface TextOptions {
  color: boolean;
  width: number;
}

const MAX_WIDTH = 100;
const MAX_SKIPS_LISTED = 20;

/** The run's error is left out, since it goes to standard error. */
export function formatText(report: Report, options: TextOptions): string {
  const colors = picocolors.createColors(options.color);
  const width = Math.min(options.width || MAX_WIDTH, MAX_WIDTH);
  const blockOn = report.details?.blockOn;
  const summary = report.summary === report.run.error ? [] : readableLines(report.summary, width - 3);
  const sections = spaced([
    ...openFindings(report)
      .toSorted(byImportance)
      .map((finding) => findingLines(finding, colors, width, { blockOn })),
    ...followUpSections(report).map(({ heading, text }) => [
      colors.bold(heading),
      ...indent(readableLines(text, width - 3), "   "),
    ]),
    summary.length > 0 ? [colors.bold("Summary"), ...indent(summary, "   ")] : [],
    ...detailLines(report.details, colors, width - 3),
    environmentLines(report.details, colors, width - 3),
    skippedLines(report.files.skipped, colors),
  ]);
  if (sections.length === 0 && report.run.error !== null) return "";
  return spaced([sections, verdictLines(report, colors, width)]).join("\n");
}

function detailLines(details: Report["details"], colors: Colors, width: number): string[][] {
  const { files = [], unused = [] } = details?.guidance ?? {};
  const section = (heading: string, rows: string[] = []) =>
    rows.length === 0
      ? []
      : [
          colors.bold(heading),
          ...indent(
            rows.flatMap((row) => readableLines(row, width)),
            "   ",
          ),
        ];
  return [
    section("Remarks", details?.remarks?.map(remarkRow)),
    section("Linked issues", details?.issues?.map(issueRow)),
    section("Pre-merge checks", details?.preMerge.map(preMergeLine)),
    section(
      "Refuted by verification",
      details?.refuted.map(
        ({ path, line, title, reason }) =>
          `- ${codeSpan(locationOf({ path, line }))} ${title}: ${plainText(reason.replace(/\s+/g, " "))}`,
      ),
    ),
    section("Guidance", [
      ...(files.length > 0 ? [`Read ${files.map(codeSpan).join(", ")}.`] : []),
      ...unused.map(plainText),
    ]),
    section("Notes", details?.notes.map(plainText)),
  ];
}

function environmentLines(details: Report["details"], colors: Colors, width: number): string[] {
  const lines = environmentSteps(details?.environment).flatMap((step) => [
    ...readableLines(stepLine(step), width),
    ...(step.log === "" ? [] : indent(quotedLines(endOfLog(step.log)), "   ")),
  ]);
  return lines.length === 0 ? [] : [colors.bold("Set-up and checks"), ...indent(lines, "   ")];
}

function skippedLines(skipped: SkippedFile[], colors: Colors): string[] {
  if (skipped.length === 0) return [];
  const listed = unreadFirst(skipped).slice(0, MAX_SKIPS_LISTED);
  const lines = listed.map(
    (file) => `   ${showControls(file.path)}  ${(isUnread(file) ? colors.red : colors.dim)(`(${file.reason})`)}`,
  );
  const heading = colors.bold(`Skipped ${pluralize(skipped.length, "file")}`);
  if (listed.length === skipped.length) return [heading, ...lines];

  const counts = new Map<string, number>();
  for (const { reason } of skipped) counts.set(reason, (counts.get(reason) ?? 0) + 1);
  const byReason = [...counts].map(([reason, count]) => `${reason}: ${count.toLocaleString("en-US")}`).join(", ");
  const more = `   … and ${pluralize(skipped.length - listed.length, "other")}; --format json lists them all`;
  return [`${heading} (${byReason})`, ...lines, colors.dim(more)];
}

function verdictLines({ check, run, files, findings, details }: Report, colors: Colors, width: number): string[] {
  const title = run.error === null ? showControls(check.output.title) : "The review is incomplete";
  const verdict = check.conclusion === "success" ? colors.green(`✔ ${title}`) : colors.red(`✖ ${title}`);
  return [
    colors.bold(verdict),
    ...indent(readableLines(excusedText(findings, details?.blockOn), width - 2), "  "),
    colors.dim(`  ${pluralize(files.reviewed.length, "file")} reviewed · ${formatUsage(run.usage)}`),
  ];
}
