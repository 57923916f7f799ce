import { withoutControls } from "../markdown/characters.ts";
import { codeBlock } from "../markdown/text.ts";
import { indentOf, restoreIndentation } from "./indent.ts";
import { type Candidate, linesText } from "./types.ts";

/** The lines that a suggestion replaces, and those around them that the diff shows. */
export interface SuggestionTarget {
  path: string;
  /** The number of the last replaced line. */
  line: number;
  before: string[];
  replaced: string[];
  after: string[];
  /** The file may go on right beside the range, where the diff does not show it. */
  isAtEdge: boolean;
}

const MAX_LENGTH = 20_000;
const MAX_REPLACED_LENGTH = 100_000;
const MAX_LINES = 200;
/** How far from the range a line is looked for, to see whether the suggestion repeats it. */
const MAX_REACH = 10;
const MAX_COMPARED_WIDTH = 200;
/** The share of their tokens from which two lines count as versions of one line. */
const SIMILAR = 0.65;

const PROSE_FILE = /\.(?:mdx?|markdown|txt|rst|adoc)$/i;
const FENCE = /^\s*(?:`{3,}|~{3,})[\w+#.:-]*\s*$/;
const NUMBERED = /^([-+]?) *(\d+)\| ?(.*)$/;
const ELLIPSIS = String.raw`(?:\.\.\.|…)`;
const COMMENT = String.raw`(?://|/\*|#|--|<!--)`;
/** Signs that a line shows or describes code, and is not the code. Each counts only if no replaced line has it too. */
const NOT_CODE_SIGNS = [
  FENCE,
  /^\s*`[^`]+`\s*$/,
  /^\+/,
  /^-(?!-)/,
  /^@@/,
  /^[-+]? *\d+(?:[|\t]|: )/,
  new RegExp(String.raw`^\s*${ELLIPSIS}(?:$|\s)|[{([] ?${ELLIPSIS} ?[})\]]|${COMMENT}.{0,80}${ELLIPSIS}`),
  new RegExp(`${COMMENT}.{0,80}(?:existing code|rest of|unchanged|as before|the same)`, "i"),
];
const SENTENCE = /^[A-Z][a-z]+ (?:`|[a-z]+ [a-z`]|.*[\w`)]\.$)|^(?:remove|delete|drop) th(?:e|is|ese) /;

/** A suggestion as code to read, with no button that applies it. A comment may sit on the last line of `range` alone. */
export function suggestedCode(suggestion: string, range?: Pick<Candidate, "line" | "startLine">): string {
  return `Suggested code${range?.startLine ? `, in place of ${linesText(range)}` : ""}:\n\n${codeBlock(suggestion)}`;
}

/** A model's suggestion as the exact replacement for the target's lines. Null if one click might apply it wrongly. */
export function toApplicableSuggestion(suggestion: string, target: SuggestionTarget): string | null {
  // One click would commit characters that the reader cannot see.
  if (suggestion.length > MAX_LENGTH || withoutControls(suggestion) !== suggestion) return null;
  if (target.replaced.reduce((sum, { length }) => sum + length, 0) > MAX_REPLACED_LENGTH) return null;
  const lines = unwrap(suggestion.split("\n"), target);
  if (!lines || Math.max(lines.length, target.replaced.length) > MAX_LINES || isNotCode(lines, target)) return null;
  if (isFragment(lines, target)) return null;
  const fitted = fitToTarget(lines, target) ?? fitToTarget(withoutNeighbours(lines, target), target);
  return fitted !== null && fitted.length <= MAX_LENGTH ? fitted : null;
}

/** Takes off a fence, the line numbers of our prompts, and the markers of a diff of exactly the replaced lines. */
function unwrap(given: string[], { path, line, replaced }: SuggestionTarget): string[] | null {
  const isFenced = given.length > 2 && FENCE.test(given[0] ?? "") && FENCE.test(given.at(-1) ?? "");
  let lines = isFenced && !PROSE_FILE.test(path) ? given.slice(1, -1) : given;

  const rows = lines.map((text) => NUMBERED.exec(text));
  if (rows.every((row) => row !== null) && !replaced.some((text) => NUMBERED.test(text))) {
    if (!rows.some(([, , number]) => Number(number) === line)) return null;
    const context = rows.some(([, marker]) => marker) ? " " : "";
    lines = rows.map(([, marker, , text]) => `${marker || context}${text}`);
  }

  const removed = lines.filter((text) => text.startsWith("-")).map((text) => text.slice(1));
  const isDiff = lines.every((text) => /^(?:[-+ ]|$)/.test(text)) && isSame(removed, replaced);
  return isDiff ? lines.filter((text) => !text.startsWith("-")).map((text) => text.slice(1)) : lines;
}

function isNotCode(lines: string[], { path, replaced }: SuggestionTarget): boolean {
  const signs = PROSE_FILE.test(path) ? NOT_CODE_SIGNS : [...NOT_CODE_SIGNS, SENTENCE];
  const has = (texts: string[], sign: RegExp) => texts.some((text) => sign.test(text.slice(0, MAX_COMPARED_WIDTH)));
  return signs.some((sign) => has(lines, sign) && !has(replaced, sign));
}

/** Whether it is one bare line that starts with a word from the middle of the line that it replaces. */
function isFragment(lines: string[], { replaced }: SuggestionTarget): boolean {
  const word = lines.length === 1 && /^[\p{L}_][\p{L}\p{N}_]*/u.exec(lines[0] ?? "")?.[0];
  return word ? [...tokensOf(replaced[0] ?? "")].indexOf(word) > 0 : false;
}

/** The lines with their indentation, if they change the range, keep its brackets and repeat nothing around it. */
function fitToTarget(lines: string[], target: SuggestionTarget): string | null {
  const { before, replaced, after, isAtEdge } = target;
  const first = lines.find((text) => text.trim() !== "");
  if (first === undefined || (isAtEdge && lines.length > replaced.length)) return null;
  const text = restoreIndentation(lines.join("\n"), replaced);
  const indented = text.split("\n");
  // The same lines with no indentation are likelier a copy than a fix.
  const isCopy = isSame(indented, replaced) || (indentOf(first) === "" && isSame(trimmed(lines), trimmed(replaced)));
  const repeats = (own?: string, neighbour?: string, old?: string) => own?.trim() && own === neighbour && own !== old;
  const repeatsEdge =
    repeats(indented[0], before.at(-1), replaced[0]) || repeats(indented.at(-1), after[0], replaced.at(-1));
  return isCopy || repeatsEdge || bracketBalance(lines) !== bracketBalance(replaced) || restatesNeighbour(lines, target)
    ? null
    : text;
}

/** Whether a line is more like one near the range than like any inside it. */
function restatesNeighbour(lines: string[], { before, replaced, after }: SuggestionTarget): boolean {
  const reach = Math.min(lines.length, MAX_REACH);
  const near = [...before.slice(-reach), ...after.slice(0, reach)].map(tokensOf);
  const inside = replaced.map(tokensOf);
  return lines.some((text) => {
    const tokens = tokensOf(text);
    const closest = (others: Set<string>[]) => Math.max(0, ...others.map((other) => similarity(tokens, other)));
    const outside = /[\p{L}\p{N}]/u.test(text) ? closest(near) : 0;
    return outside >= SIMILAR && outside > closest(inside);
  });
}

/** Drops the lines at either end that copy those beside the range. Empty when they may be new lines that look the same. */
function withoutNeighbours(lines: string[], { before, replaced, after }: SuggestionTarget): string[] {
  const [own, above, below] = [trimmed(lines), trimmed(before), trimmed(after)];
  const lead = longest(own.length, (count) => isSame(own.slice(0, count), above.slice(-count)));
  const trail = longest(own.length - lead, (count) => isSame(own.slice(-count), below.slice(0, count)));
  const kept = lines.slice(lead, lines.length - trail);
  // A copy keeps its indentation relative to the rest. The `end` of a new block does not.
  const shift = (text = "", old = "") => (text.trim() === "" ? [] : [indentOf(old).length - indentOf(text).length]);
  const shifts = [
    ...lines.slice(0, lead).flatMap((text, index) => shift(text, before.at(index - lead))),
    ...shift(kept[0], replaced[0]),
    ...lines.slice(lines.length - trail).flatMap((text, index) => shift(text, after[index])),
  ];
  return new Set(shifts).size === 1 || bracketBalance(lines) !== bracketBalance(replaced) ? kept : [];
}

function longest(max: number, holds: (count: number) => boolean): number {
  let count = max;
  while (count > 0 && !holds(count)) count--;
  return count;
}

/** How many more brackets of each kind open than close. */
function bracketBalance(lines: string[]): string {
  const text = lines.join("");
  const count = (bracket = "") => text.split(bracket).length;
  return ["()", "[]", "{}"].map(([open, close]) => count(open) - count(close)).join();
}

function tokensOf(text: string): Set<string> {
  return new Set(text.slice(0, MAX_COMPARED_WIDTH).match(/[\p{L}\p{N}_]+|\S/gu));
}

function similarity(a: Set<string>, b: Set<string>): number {
  let shared = 0;
  for (const token of a) if (b.has(token)) shared++;
  return shared / (a.size + b.size - shared);
}

function trimmed(lines: string[]): string[] {
  return lines.map((text) => text.trim());
}

function isSame(a: string[], b: string[]): boolean {
  return a.length === b.length && a.every((text, index) => text.trimEnd() === b[index]?.trimEnd());
}
