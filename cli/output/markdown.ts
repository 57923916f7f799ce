import { renderFindingList } from "../../domain/findings/render.ts";
import { codeBlock, codeSpan, plainText } from "../../domain/markdown/text.ts";
import { openFindings, type Report } from "../../domain/report.ts";
import { guidanceBlock, issuesText, remarksBlock } from "../../domain/review/details-text.ts";
import { environmentLogs, environmentText } from "../../domain/review/environment-text.ts";
import { excusedText, notesText, preMergeText } from "../../domain/review/summary-and-check.ts";
import { areaTable } from "../../domain/review/summary-comment.ts";
import { formatUsage } from "../../domain/spend/budget.ts";
import { paragraphs, pluralize, shortSha } from "../../domain/wording.ts";
import { followUpSections } from "./follow-up.ts";

export function formatMarkdown(report: Report): string {
  const { check, run, summary, files, reviewedSha, details } = report;
  const findings = openFindings(report);
  const skipped = files.skipped.map(({ path, reason }) => `- ${codeSpan(path)}: ${reason}`);
  const commit = reviewedSha === null ? "" : `${codeSpan(shortSha(reviewedSha))} · `;
  return paragraphs(
    `## ${check.conclusion === "success" ? "✅" : "❌"} ${plainText(`${check.name}: ${check.output.title}`)}`,
    plainText(run.error ?? ""),
    excusedText(findings, details?.blockOn),
    summary,
    details
      ? paragraphs(notesText(details.notes), areaTable(details.walkthrough.areas), preMergeText(details.preMerge))
      : "",
    details?.walkthrough.diagram ? codeBlock(details.walkthrough.diagram, "mermaid") : "",
    findings.length > 0 ? `### Findings\n\n${renderFindingList(findings, details?.blockOn)}` : "",
    ...followUpSections(report).map(({ heading, text }) => `### ${heading}\n\n${text}`),
    issuesText(details?.issues),
    remarksBlock(details?.remarks),
    environmentText(details?.environment),
    environmentLogs(details?.environment),
    skipped.length > 0 ? `### Skipped files\n\n${skipped.join("\n")}` : "",
    guidanceBlock(details?.guidance),
    `${commit}${pluralize(files.reviewed.length, "file")} reviewed · ${formatUsage(run.usage)}`,
  );
}
