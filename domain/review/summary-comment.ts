import { reproducedFirst } from "../evidence/types.ts";
import { collapsedPrompt, detailsBlock } from "../findings/agent-prompt.ts";
import { evidenceMark, SEVERITY_LABELS } from "../findings/render.ts";
import { type Area, type Finding, locationOf } from "../findings/types.ts";
import { fitMarkdown } from "../markdown/fit.ts";
import { codeBlock, codeSpan, plainText } from "../markdown/text.ts";
import { formatUsage, type Usage } from "../spend/budget.ts";
import { paragraphs, pluralize, section, shortSha } from "../wording.ts";
import { guidanceBlock, issuesText, remarksBlock } from "./details-text.ts";
import { environmentLogs, environmentText } from "./environment-text.ts";
import type { ReviewResult } from "./result.ts";
import { headline, MAX_BODY, notesText, preMergeText, type ReviewStatus, signature } from "./summary-and-check.ts";
import { fileRows, renderSkipped } from "./verdict.ts";

const EFFORTS = ["trivial", "simple", "moderate", "complex", "very complex"];
const STATE_LABELS = { fixed: "✅ Fixed", dismissed: "⚪ Dismissed" };
const MAX_MAIN_TEXT = 25_000;

/** `extra` follows the main text whole. */
export function summaryComment(status: ReviewStatus, extra = "", limit = MAX_BODY): string {
  const { result, findings } = status;
  const { areas, diagram, effort } = result.walkthrough;
  const main = paragraphs(
    headline(status),
    status.summary,
    notesText(result.notes),
    effort === null ? "" : `**Review effort:** ${effort} of 5 (${EFFORTS[effort - 1]})`,
    preMergeText(result.preMerge),
    findings.toSorted(reproducedFirst).map(findingRow).join("\n"),
    issuesText(result.issues),
    environmentText(result.environment),
  );
  const open = findings.filter(({ state }) => state === "open");
  const details = [
    remarksBlock(result.remarks),
    environmentLogs(result.environment),
    detailsBlock("Changes by area", areaTable(areas)),
    detailsBlock("Sequence diagram", diagram ? codeBlock(diagram, "mermaid") : ""),
    detailsBlock("Earlier pull requests that touched the same files", relatedList(result)),
    detailsBlock(
      `Files: ${result.reviewed.length + result.unchanged} reviewed, ${result.skipped.length} skipped`,
      fileList(result),
    ),
    guidanceBlock(result.guidance),
    collapsedPrompt(open, "Prompt for a coding agent, for all open findings"),
  ];
  const footer = `${signature(status)} ${costText(status.usage, result.leftToday)}`;
  // A collapsed block is kept whole or left out, since a cut one would swallow all that follows.
  const appendIfFits = (text: string, block: string) =>
    text.length + block.length + footer.length + 4 <= limit ? paragraphs(text, block) : text;
  return paragraphs(
    details.reduce(appendIfFits, paragraphs(fitMarkdown(main, MAX_MAIN_TEXT, status.url), extra)),
    footer,
  );
}

function findingRow(finding: Finding): string {
  const label = finding.state === "open" ? SEVERITY_LABELS[finding.severity] : STATE_LABELS[finding.state];
  const commit = finding.fixedIn ? ` · fixed in ${shortSha(finding.fixedIn)}` : "";
  return `- ${label} · ${finding.id} · ${evidenceMark(finding)}${codeSpan(locationOf(finding))} · ${finding.title}${commit}`;
}

export function areaTable(areas: Area[]): string {
  // In a table even code ends at a bar, and a backslash before it is read differently by each forge.
  const file = (path: string) => (/[|\\]/.test(path) ? plainText(path) : codeSpan(path));
  const rows = areas.map(
    ({ name, files, change }) => `| ${plainText(name)} | ${files.map(file).join(", ")} | ${plainText(change)} |`,
  );
  return rows.length === 0 ? "" : ["| Area | Files | Change |", "| --- | --- | --- |", ...rows].join("\n");
}

function relatedList({ related }: ReviewResult): string {
  return related
    .map(
      ({ number, title, sharedFiles }) =>
        `- Pull request ${number}: ${codeSpan(title.replace(/\s+/g, " "))} (${pluralize(sharedFiles, "shared file")})`,
    )
    .join("\n");
}

function fileList({ reviewed, unchanged, skipped }: ReviewResult): string {
  const rows = fileRows(reviewed, codeSpan);
  if (unchanged > 0) rows.push(`- ${pluralize(unchanged, "file")} unchanged since the last review`);
  return paragraphs(section("**Reviewed files**", rows.join("\n")), renderSkipped(skipped));
}

function costText(usage: Usage, left: ReviewResult["leftToday"]): string {
  const dollars = typeof left?.usd === "number" ? ` and $${left.usd.toFixed(2)}` : "";
  return `Cost: ${formatUsage(usage)}.${left ? ` Left today: ${pluralize(left.runs, "run")}${dollars}.` : ""}`;
}
