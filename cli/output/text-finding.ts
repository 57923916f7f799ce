import type { Colors } from "picocolors/types.js";
import type { DiffLine } from "../../domain/diff/lines.ts";
import { type BlockOn, isReproduced } from "../../domain/evidence/types.ts";
import { lineOn } from "../../domain/findings/anchor.ts";
import { EVIDENCE_LABELS, evidenceRemarks, isSuggestionTested } from "../../domain/findings/evidence-text.ts";
import { SEVERITY_LABELS } from "../../domain/findings/render.ts";
import type { Finding } from "../../domain/findings/types.ts";
import { locationOf, WHOLE_FILE } from "../../domain/findings/types.ts";
import { shorten, showControls } from "../../domain/markdown/characters.ts";
import { plainText } from "../../domain/markdown/text.ts";
import { indent, readableLines, spaced } from "./readable.ts";
import { byHandLines, proofLines } from "./text-proof.ts";

const INSET = "   ";
const SIGNS = { added: "+", removed: "-", context: " " };

interface FindingOptions {
  blockOn?: BlockOn;
  /** Leaves out how to run the proof by hand. */
  hasNoCheckout?: boolean;
}

export function findingLines(finding: Finding, colors: Colors, width: number, options: FindingOptions = {}): string[] {
  const { evidence } = finding;
  const mark = evidence
    ? `  ${(isReproduced(finding) ? colors.bold : colors.dim)(`(${EVIDENCE_LABELS[evidence.status]})`)}`
    : "";
  const tint = finding.severity === "blocking" ? colors.red : colors.yellow;
  const outside = finding.excerpt.length === 0 ? " (outside the diff)" : "";
  const note = finding.line === WHOLE_FILE ? "" : finding.side === "LEFT" ? " (before the change)" : outside;
  const place = colors.cyan(showControls(locationOf(finding))) + colors.dim(note);
  const inner = width - INSET.length;
  const details = spaced([
    readableLines(finding.title, inner).map((line) => colors.bold(line)),
    readableLines(finding.body, inner),
    excerptLines(finding, colors, inner),
    suggestionLines(finding, colors),
    readableLines(plainText(evidenceRemarks(finding, options.blockOn).join(" ")), inner),
    evidence ? proofLines(evidence, colors) : [],
    evidence && !options.hasNoCheckout ? byHandLines(evidence, colors, inner) : [],
  ]);
  return [
    `${colors.bold(tint(SEVERITY_LABELS[finding.severity]))}  ${colors.dim(finding.id)}  ${place}${mark}${finding.verified === false ? colors.dim("  (unverified)") : ""}`,
    ...indent(details, INSET),
  ];
}

function excerptLines(finding: Finding, colors: Colors, width: number): string[] {
  const numbers = finding.excerpt.map((line) => String(lineOn(finding.side, line) ?? ""));
  const digits = Math.max(0, ...numbers.map(({ length }) => length));
  const tints = { added: colors.green, removed: colors.red, context: String };
  return finding.excerpt.map((line, index) => {
    const gutter = `${numbers[index]?.padStart(digits)} │`;
    const text = `${SIGNS[line.kind]} ${code(line.text)}`.trimEnd();
    if (isAnchored(finding, line)) return `${colors.bold(">")} ${gutter} ${tints[line.kind](text)}`;
    return colors.dim(`  ${gutter} ${shorten(text, Math.max(20, width - gutter.length - 3))}`.trimEnd());
  });
}

function suggestionLines(finding: Finding, colors: Colors): string[] {
  if (finding.suggestion === null) return [];
  const replaced = finding.excerpt.filter((line) => isAnchored(finding, line));
  const hidden = finding.line - (finding.startLine ?? finding.line) + 1 - replaced.length;
  return [
    colors.dim(`Suggested change${isSuggestionTested(finding) ? " (tested)" : ""}:`),
    ...(hidden > 0 ? [colors.red(`- … and ${hidden} above`)] : []),
    ...replaced.map((line) => colors.red(`- ${code(line.text)}`)),
    ...finding.suggestion.split("\n").map((line) => colors.green(`+ ${code(line)}`)),
  ];
}

function isAnchored({ side, startLine, line }: Finding, diffLine: DiffLine): boolean {
  const number = lineOn(side, diffLine);
  return number !== null && number >= (startLine ?? line) && number <= line;
}

function code(text: string): string {
  return showControls(text.replace(/\r$/, "")).replaceAll("\t", "    ");
}
