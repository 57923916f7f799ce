import { escapeCharacter } from "../markdown/characters.ts";

/** A part of a glob. A `text` stands for itself, and a `set` is the source of a pattern for one character. */
export type Piece =
  | { text: string }
  | { set: string }
  | { choices: Piece[][]; isOptional?: boolean; repeats?: boolean }
  | { except: Piece[][] };

const repeated = (set: string): Piece => ({ choices: [[{ set }]], isOptional: true, repeats: true });
const optional = (...pieces: Piece[]): Piece => ({ choices: [pieces], isOptional: true });

const IN_NAME = "[^/]";
const SLASH = { text: "/" };
const STAR = repeated(IN_NAME);
const ANYTHING = repeated("[^]");
const FOLDERS = optional(ANYTHING, SLASH);
export const CONTENTS = optional(SLASH, ANYTHING);

/** An escape, a set, a range, the start of an extglob, a run of stars, or one character. */
const TOKEN =
  /\\.|\[[!^]?\]?(?:\[:[a-z]+:\]|\\.|[^\\[\]/])*\]|\{(?:\d{1,9}\.\.\d{1,9}|\w\.\.\w)\}|[?*+@!]\(|\*+(?!\()|./gs;
const CLOSERS: Record<string, string> = { "{": "}", "(": ")" };
const MAX_RANGE = 100;
const NAMED_SETS: Record<string, string> = {
  alnum: "a-zA-Z0-9",
  alpha: "a-zA-Z",
  ascii: "\\0-\\x7f",
  blank: " \\t",
  cntrl: "\\0-\\x1f\\x7f",
  digit: "0-9",
  graph: "!-~",
  lower: "a-z",
  print: " -~",
  punct: "!-/:-@\\[-`{-~",
  space: "\\s",
  upper: "A-Z",
  word: "\\w",
  xdigit: "a-fA-F0-9",
};

/**
 * Reads a glob as Bash does with `globstar`, `dotglob` and `extglob`. A bracket that is never closed is plain text,
 * and a set such as `[id]` also stands for itself. As in a regular expression, `|` separates whole globs, `+` repeats a set
 * or a group, and `?` makes a group optional.
 */
export function parseGlob(glob: string): Piece[] {
  const tokens: string[] = glob.match(TOKEN) ?? [];
  const ends = bracketPairs(tokens);
  const closers = new Set(ends.values());

  function isQuantifier(at: number): boolean {
    const before = tokens[at - 1] ?? "";
    const followsGroup = before === ")" && closers.has(at - 1);
    return tokens[at] === "+" ? followsGroup || /^\[./s.test(before) : tokens[at] === "?" && followsGroup;
  }

  /** The alternatives between two token indexes, split at `separator`. */
  function choicesIn(start: number, end: number, separator: string): Piece[][] {
    let pieces: Piece[] = [];
    const choices = [pieces];
    const isEdge = (at: number) => at < start || at >= end || tokens[at] === "/" || tokens[at] === separator;
    const isGlobstar = (at: number) => tokens[at] === "**" && isEdge(at - 1) && (isEdge(at + 1) || ends.has(at + 1));
    for (let at = start; at < end; at++) {
      const token = tokens[at] ?? "";
      const close = ends.get(at);
      if (token === separator) {
        pieces = [];
        choices.push(pieces);
      } else if (close !== undefined) {
        pieces.push(...group(token, choicesIn(at + 1, close, token === "{" ? "," : "|")));
        at = close;
      } else if (
        token === "/" &&
        tokens[at + 1] === "**" &&
        isEdge(at + 2) &&
        tokens[at + 2] !== "/" &&
        pieces.at(-1) !== STAR
      ) {
        pieces.push(CONTENTS);
        at++;
      } else if (isGlobstar(at)) {
        pieces.push(tokens[at + 1] === "/" ? FOLDERS : ANYTHING);
        if (tokens[at + 1] === "/") at++;
      } else if (isQuantifier(at)) {
        pieces.push({ choices: [pieces.splice(-1)], isOptional: token === "?", repeats: token === "+" });
      } else pieces.push(...piecesOf(token));
    }
    return choices;
  }

  // People write `**.js` for a kind of file in every folder.
  if (/^\*\*\.[\w.]+$/.test(glob)) return [FOLDERS, ...parseGlob(glob.slice(1))];
  const choices = choicesIn(0, tokens.length, "|");
  return choices.length > 1 ? [{ choices }] : (choices[0] ?? []);
}

/** Where the bracket closes, for each token that opens one. */
function bracketPairs(tokens: string[]): Map<number, number> {
  const ends = new Map<number, number>();
  const open: { at: number; closer: string }[] = [];
  for (const [at, token] of tokens.entries()) {
    const closer = token.startsWith("\\") ? undefined : CLOSERS[token.slice(-1)];
    if (closer) open.push({ at, closer });
    else if (token === open.at(-1)?.closer) ends.set(open.pop()?.at ?? at, at);
  }
  return ends;
}

function group(opening: string, choices: Piece[][]): Piece[] {
  if (opening === "!(") return [{ except: choices }];
  if (opening === "{" && choices.length === 1) return [{ text: "{" }, ...choices.flat(), { text: "}" }];
  return [{ choices, isOptional: /[?*]/.test(opening), repeats: /[*+]/.test(opening) }];
}

function piecesOf(token: string): Piece[] {
  if (token.startsWith("\\")) return [{ text: token.slice(-1) }];
  if (/^.\($/.test(token)) return [...token].flatMap(piecesOf);
  if (token.startsWith("*")) return [STAR];
  if (token === "?") return [{ set: IN_NAME }];
  if (token.length === 1) return [{ text: token }];
  return [token.startsWith("[") ? { choices: [[setOf(token)], [{ text: token }]] } : rangeOf(token)];
}

function setOf(token: string): Piece {
  const isNegated = /^\[[!^]/.test(token);
  const members = token
    .slice(isNegated ? 2 : 1, -1)
    .replace(/\[:([a-z]+):\]|\\?(.)-\\?(.)|\\?(.)/gs, (_, name?: string, first?: string, last = "", one = "") => {
      if (name) return Object.hasOwn(NAMED_SETS, name) ? (NAMED_SETS[name] ?? "") : "";
      if (!first) return escapeCharacter(one);
      return first <= last ? `${escapeCharacter(first)}-${escapeCharacter(last)}` : "";
    });
  return members === "" ? { text: token } : { set: `(?!/)[${isNegated ? "^" : ""}${members}]` };
}

/** `{a..f}` or `{08..12}`. A range of too many numbers is read as plain text. */
function rangeOf(token: string): Piece {
  const ends = token.slice(1, -1).split("..");
  if (!/^[\d.{}]+$/.test(token)) return setOf(`[${ends.sort().join("-")}]`);
  const [first = 0, last = 0] = ends.map(Number).sort((a, b) => a - b);
  if (last - first >= MAX_RANGE) return { text: token };
  const width = Math.max(...ends.map((end) => (end.startsWith("0") ? end.length : 0)));
  const choices: Piece[][] = [];
  // Ten numbers at a time, since they differ in the last digit alone.
  for (let from = first; from <= last; from += 10 - (from % 10)) {
    const text = String(from).padStart(width, "0").slice(0, -1);
    choices.push([{ text }, { set: `[${from % 10}-${Math.min(9, (from % 10) + last - from)}]` }]);
  }
  return { choices };
}
