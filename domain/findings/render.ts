import { type BlockOn, isReproduced } from "../evidence/types.ts";
import { fitMarkdown } from "../markdown/fit.ts";
import { codeBlock, codeSpan, plainText } from "../markdown/text.ts";
import { paragraphs } from "../wording.ts";
import { collapsedPrompt } from "./agent-prompt.ts";
import { EVIDENCE_LABELS, evidenceRemarks } from "./evidence-text.ts";
import { byImportance } from "./place.ts";
import { proofFolds } from "./render-proof.ts";
import { suggestedCode } from "./suggestion.ts";
import { type Finding, locationOf, type Severity } from "./types.ts";

const MAX_COMMENT_LENGTH = 65_000;
/** How much of a finding's own text is kept before its proof gets any room. */
const MIN_TEXT_BESIDE_PROOF = 10_000;

export const SEVERITY_LABELS: Record<Severity, string> = { blocking: "🔴 Blocking", not_blocking: "🟡 Not blocking" };

interface CommentOptions {
  blockOn?: BlockOn;
  /** Shows the suggestion as code, for a forge that cannot apply it. */
  isPlain?: boolean;
  limit?: number;
}

/** An inline comment. If it is too long, the body is cut, since a suggestion is posted whole or not at all. */
export function renderComment(finding: Finding, restUrl: string | null, options: CommentOptions = {}): string {
  const { suggestion } = finding;
  const { limit = MAX_COMMENT_LENGTH } = options;
  const text = paragraphs(heading(finding), finding.body);
  const remarks = remarksText(finding, options.blockOn);
  const block =
    suggestion !== null && (options.isPlain ? suggestedCode(suggestion, finding) : codeBlock(suggestion, "suggestion"));
  const ending = paragraphs(collapsedPrompt([finding]), block);
  const roomBeside = (...blocks: string[]) => limit - paragraphs(...blocks).length - 2;
  const room = roomBeside(remarks, ending);
  if (room < 1000)
    return fitMarkdown(paragraphs(text, remarks, suggestedCode(suggestion ?? "", finding)), limit, restUrl);
  const proof = proofFolds(finding.evidence, room - Math.min(text.length, MIN_TEXT_BESIDE_PROOF) - 2);
  return paragraphs(fitMarkdown(text, roomBeside(remarks, proof, ending), restUrl), remarks, proof, ending);
}

/** Findings for a review's body, the most important first. Proofs get what the findings' own text leaves of `room`. */
export function renderFindingList(findings: Finding[], blockOn?: BlockOn, room = Number.POSITIVE_INFINITY): string {
  const rule = "\n\n---\n\n";
  const sorted = findings.toSorted(byImportance);
  const entries = sorted.map((finding) => {
    const place = codeSpan(locationOf(finding)) + (finding.side === "LEFT" ? " (before the change)" : "");
    const code = finding.suggestion !== null && suggestedCode(finding.suggestion);
    return paragraphs(heading(finding), place, finding.body, remarksText(finding, blockOn), code);
  });
  let left = room - entries.join(rule).length;
  const withProofs = entries.map((entry, index) => {
    const whole = paragraphs(entry, proofFolds(sorted[index]?.evidence, left - 2));
    left -= whole.length - entry.length;
    return whole;
  });
  return withProofs.join(rule);
}

/** What follows a finding's id wherever it is listed. */
export function evidenceMark(finding: Finding): string {
  if (!finding.evidence) return "";
  return `${isReproduced(finding) ? "🧪 " : ""}${EVIDENCE_LABELS[finding.evidence.status]} · `;
}

function remarksText(finding: Finding, blockOn: BlockOn | undefined): string {
  return plainText(evidenceRemarks(finding, blockOn).join(" "));
}

function heading(finding: Finding): string {
  const { severity, id, title, verified } = finding;
  const marks = `${evidenceMark(finding)}${verified === false ? "unverified · " : ""}`;
  return `${SEVERITY_LABELS[severity]} · ${id} · ${marks}${/\*|\\$/.test(title) ? title : `**${title}**`}`;
}
