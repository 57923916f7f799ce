import { type FindingState, locationOf } from "../../domain/findings/types.ts";
import { testsReport } from "../../domain/fix/test-report.ts";
import { codeSpan } from "../../domain/markdown/text.ts";
import type { Report } from "../../domain/report.ts";
import { paragraphs } from "../../domain/wording.ts";

/** What became of earlier findings, and what `--fix` did. Each text is Markdown. */
export function followUpSections({ findings, fix }: Report): { heading: string; text: string }[] {
  const list = (wanted: FindingState) =>
    findings
      .filter(({ state }) => state === wanted)
      .map((finding) => `- ${finding.id} ${codeSpan(locationOf(finding))} ${finding.title}`)
      .join("\n");
  const written = fix?.files.length ? `Edited, and not committed: ${fix.files.map(codeSpan).join(", ")}.` : "";
  return [
    { heading: "Fixed", text: list("fixed") },
    { heading: "Dismissed", text: list("dismissed") },
    { heading: "The fix", text: paragraphs(written, fix?.tests ? testsReport(fix.tests, fix.summary) : fix?.summary) },
  ].filter(({ text }) => text !== "");
}
