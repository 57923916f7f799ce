import { extractJson } from "../../domain/findings/extract-json.ts";
import { parseAnswer } from "../../domain/findings/parse-answer.ts";
import { isObject } from "../../domain/spend/json.ts";

/** A review's final message, and what can be read from it. */
export interface Draft {
  text: string;
  cutOff: boolean;
  parsed: boolean;
  /** Null when it can be used as it is. */
  problem: string | null;
  kept: number;
  blocking: number;
  /** The findings that the model set out to give, readable or not. */
  attempted: number;
}

const CUT_OFF = "It was cut off by the output limit, so write less for each finding.";
const MAX_PROBLEMS_NAMED = 4;

export function readDraft({ text, cutOff }: { text: string; cutOff: boolean }): Draft {
  const parsed = parseAnswer(text);
  if (!parsed.ok) {
    const problem = cutOff ? CUT_OFF : parsed.problem;
    return { text, cutOff, parsed: false, problem, kept: 0, blocking: 0, attempted: countBegunFindings(text) };
  }
  const { findings, malformed } = parsed.answer;
  return {
    text,
    cutOff,
    parsed: true,
    problem: cutOff ? CUT_OFF : malformed.slice(0, MAX_PROBLEMS_NAMED).join(" ") || null,
    kept: findings.length,
    blocking: findings.filter(({ severity }) => severity === "blocking").length,
    attempted: findings.length + malformed.length,
  };
}

/** Counts by their keys the findings of an answer that is not JSON. */
function countBegunFindings(text: string): number {
  const [before, ...lists] = text.split(/\bfindings["']?\s*:\s*\[\s*/);
  const list = lists.at(-1) ?? before ?? "";
  const countKey = (key: string) => list.match(new RegExp(`[{,]\\s*["']?${key}["']?\\s*:`, "g"))?.length ?? 0;
  const hasOpened = lists.length > 0 && list.startsWith("{");
  return Math.max(Number(hasOpened), ...["path", "severity", "title"].map(countKey));
}

/** The text to print. It reads as a whole answer only if no finding of the first draft went missing. */
export function betterOf(first: Draft, repair: Draft | null): string {
  const best = repair && improves(repair, first) ? repair : first;
  if (!best.parsed) return best.text.trim() ? best.text : (repair?.text ?? "");
  const lost = Math.max(first.attempted - best.attempted, best.cutOff ? 1 : 0);
  return lost > 0 ? withLostFindings(best.text, lost) : best.text;
}

function improves(repair: Draft, first: Draft): boolean {
  if (!repair.parsed || repair.blocking < first.blocking) return false;
  if (!first.parsed || repair.kept > first.kept) return true;
  return repair.problem === null && repair.kept >= first.attempted;
}

/** Leaves a malformed entry for each lost finding, which keeps the check from passing. */
function withLostFindings(text: string, count: number): string {
  const extracted = extractJson(text);
  const answer = extracted.ok && isObject(extracted.value) ? extracted.value : {};
  const lost = Array(count).fill({ title: "Lost from an answer that was cut off or unreadable" });
  return `\`\`\`json\n${JSON.stringify({ ...answer, findings: [answer.findings, lost].flat() }, null, 2)}\n\`\`\``;
}
