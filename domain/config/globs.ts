import { UserError } from "../errors.ts";
import { quotePaths } from "../wording.ts";
import { GlobAutomaton } from "./glob-automaton.ts";
import { CONTENTS, parseGlob } from "./glob-syntax.ts";

/** The step budget for one list of globs. It grows with the length of the globs and of the paths that are matched. */
const MAX_STEPS = { min: 50_000, perGlobCharacter: 1000, max: 2_000_000, perPathCharacter: 4 };

/** A glob runs to the next comma, semicolon or line break that is outside brackets. */
const ONE_GLOB = /(?:\{(?:[^{}\n]|\{[^{}\n]*\})*\}|\[[^[\]\n]*\]|\([^()\n]*\)|[^,;\n])+/g;
const STRAY_QUOTES = /^["'`“”‘’„\s]+|(?<!["'`“”‘’„])["'`“”‘’„]+$/g;
/** A wildcard and an extension in the last part, as in `*.xml` and `*.min.*`. */
const FILE_PATTERN = /(^|\/)(?=[^/]*[*?])[^/]+\.[^/]+$/;

/** The globs that were typed as one text, without stray quotes and with `/` between folders. */
export function globsIn(text: string): string[] {
  const parts = text.replace(/(?<=\*\*) (?=\S*[*/])| (?=![^(])/g, ",").match(ONE_GLOB) ?? [];
  return parts
    .map((part) => part.trim().replace(STRAY_QUOTES, ""))
    .map((glob) => (isExclusion(glob) ? `!${glob.slice(1).replace(STRAY_QUOTES, "")}` : glob))
    .map((glob) => (/\\([\p{L}\d_*.]|$)/u.test(glob) ? glob.replaceAll("\\", "/") : glob))
    .filter(Boolean);
}

export function isExclusion(glob: string): boolean {
  return glob.startsWith("!");
}

/** The glob without its `!`, and without the marks for the root and for a folder. Empty for the root itself. */
export function bareGlob(glob: string): string {
  return glob.replace(/^!?\s*(\.?\/)*(\.$)?|\/$/g, "");
}

/**
 * Says which of the globs match a path, by their indexes. Globs are from the root, and a folder's name stands for all
 * that is in it. With `isNarrow`, a pattern for an extension matches no folder, unless it ends in `/`.
 * Throws, and never guesses, when the globs take too much work.
 */
export function compileGlobs(
  globs: string[],
  { isNarrow = false, ignoresCase = true } = {},
): (path: string) => number[] {
  let stepsLeft = Math.min(MAX_STEPS.max, MAX_STEPS.min + MAX_STEPS.perGlobCharacter * globs.join().length);
  const automaton = new GlobAutomaton(ignoresCase, (steps) => {
    stepsLeft -= steps;
    if (stepsLeft < 0) throw tooComplex(globs);
  });
  for (const [index, glob] of globs.entries()) {
    const contents = isNarrow && FILE_PATTERN.test(glob) ? [] : [CONTENTS];
    for (const interpretation of interpretationsOf(bareGlob(glob) || "**"))
      automaton.add([...parseGlob(interpretation), ...contents], index);
  }
  return (path) => {
    stepsLeft += MAX_STEPS.perPathCharacter * path.length;
    return automaton.matching(path);
  };
}

function tooComplex(globs: string[]): UserError {
  const wildcards = (glob: string) => glob.replace(/[^*?[{(]/g, "").length;
  const worstFirst = globs.toSorted((a, b) => wildcards(b) - wildcards(a));
  return new UserError(
    `The globs of the configuration take too much work to match against these paths: ${quotePaths(worstFirst, 3)}. Give them fewer wildcards on the base branch.`,
  );
}

/** Brackets are also plain characters, as in the web routes `app/(shop)/[...slug]`, and lists get typed with spaces. */
function interpretationsOf(glob: string): string[] {
  const tight = glob.replace(/\{[^{}]*\}/g, (list) => list.replace(/, +/g, ","));
  return [...new Set([glob, tight, tight.replace(/(?<!\\)[()[\]|]/g, "\\$&")])];
}
