import type { Colors } from "picocolors/types.js";
import { byHand } from "../../domain/evidence/by-hand.ts";
import type { Evidence } from "../../domain/evidence/types.ts";
import { showControls } from "../../domain/markdown/characters.ts";
import { plainText } from "../../domain/markdown/text.ts";
import { indent, readableLines, spaced } from "./readable.ts";

const MAX_OUTPUT_LINES = 15;
const LINES_BEFORE_EXPECTED = 5;

/** A program's text behind a bar, so that none of its lines can pass for Assay's own. */
export function quotedLines(text: string): string[] {
  return indent(
    text
      .replace(/\r?\n$/, "")
      .split(/\r?\n/)
      .map(showControls),
    "│ ",
  );
}

export function proofLines(evidence: Evidence, colors: Colors): string[] {
  const part = (label: string, text: string) => [colors.dim(`${showControls(label)}:`), ...quotedLines(text)];
  const { files, command, output } = evidence;
  return spaced([
    ...Object.entries(files).map(([path, text]) => part(`Proof file ${path}`, text)),
    command === "" ? [] : part("Proof command", command),
    output === "" ? [] : part("Its output", excerptOf(evidence)),
  ]);
}

export function byHandLines(evidence: Evidence, colors: Colors, width: number): string[] {
  const manual = byHand(evidence);
  if (!manual) return [];
  const { script, preparation, warning } = manual;
  return [
    ...readableLines(plainText(warning), width).map(colors.yellow),
    ...(preparation.length > 0 ? [colors.dim("Assay ran this first:"), ...preparation.flatMap(quotedLines)] : []),
    colors.dim("To run the proof yourself, paste this in a checkout of the change:"),
    ...script.split("\n"),
  ];
}

/** The lines around the expected text, or else the last ones. */
function excerptOf({ output, expect }: Evidence): string {
  const lines = output.split("\n");
  if (lines.length <= MAX_OUTPUT_LINES) return output;
  const at = output.indexOf(expect);
  const wanted = at < 0 ? lines.length : output.slice(0, at).split("\n").length - 1 - LINES_BEFORE_EXPECTED;
  const start = Math.max(0, Math.min(wanted, lines.length - MAX_OUTPUT_LINES));
  const note = `[lines ${start + 1} to ${start + MAX_OUTPUT_LINES} of ${lines.length}; --format json has them all]`;
  return [...lines.slice(start, start + MAX_OUTPUT_LINES), note].join("\n");
}
