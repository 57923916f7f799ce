import { fitMarkdown } from "../markdown/fit.ts";
import { codeBlock, codeSpan } from "../markdown/text.ts";
import { paragraphs } from "../wording.ts";
import { collapsedPrompt } from "./agent-prompt.ts";
import { bySeverity } from "./place.ts";
import { suggestedCode } from "./suggestion.ts";
import { type Finding, locationOf, type Severity } from "./types.ts";

const MAX_COMMENT_LENGTH = 65_000;

export const SEVERITY_LABELS: Record<Severity, string> = { blocking: "🔴 Blocking", not_blocking: "🟡 Not blocking" };

/** An inline comment. If it is too long, the body is cut, since a suggestion is posted whole or not at all. */
export function renderComment(finding: Finding, restUrl: string | null): string {
  const text = paragraphs(heading(finding), finding.body);
  const block = finding.suggestion === null ? "" : `\n\n${codeBlock(finding.suggestion, "suggestion")}`;
  const prompt = `\n\n${collapsedPrompt([finding])}`;
  const room = MAX_COMMENT_LENGTH - block.length - prompt.length;
  if (room >= 1000) return fitMarkdown(text, room, restUrl) + prompt + block;
  return fitMarkdown(paragraphs(text, suggestedCode(finding.suggestion ?? "")), MAX_COMMENT_LENGTH, restUrl);
}

/** Findings for a review's body, blocking ones first. */
export function renderFindingList(findings: Finding[]): string {
  const entries = findings.toSorted(bySeverity).map((finding) => {
    const place = codeSpan(locationOf(finding)) + (finding.side === "LEFT" ? " (before the change)" : "");
    const code = finding.suggestion !== null && suggestedCode(finding.suggestion);
    return paragraphs(heading(finding), place, finding.body, code);
  });
  return entries.join("\n\n---\n\n");
}

function heading({ severity, id, title, verified }: Finding): string {
  return `${SEVERITY_LABELS[severity]} · ${id} · ${verified === false ? "unverified · " : ""}${/\*|\\$/.test(title) ? title : `**${title}**`}`;
}
