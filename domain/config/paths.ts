import picomatch from "picomatch";
import type { RepositoryConfig } from "./schema.ts";

/** Globs are from the root, and a folder's name stands for all that is in it. */
export function matcher(globs: string[]): (path: string) => boolean {
  const patterns = globs
    .map((glob) => glob.trim().replace(/^\.?\/|\/$/g, ""))
    .filter(Boolean)
    .flatMap(readingsOf);
  return patterns.length === 0
    ? () => false
    : picomatch(
        patterns.flatMap((glob) => [glob, `${glob}/**`]),
        { dot: true, nonegate: true, windows: false },
      );
}

/** Brackets are also plain characters, as in the web routes `app/(shop)/[...slug]`, and lists get typed with spaces. */
function readingsOf(glob: string): string[] {
  const tight = glob.replace(/\{[^{}]*\}/g, (list) => list.replace(/, +/g, ","));
  return [...new Set([glob, tight, tight.replace(/(?<!\\)[()[\]]/g, "\\$&")])];
}

export function excluder({ path_filters }: RepositoryConfig): (path: string) => boolean {
  const includes = path_filters.filter((glob) => !glob.startsWith("!"));
  const isIncluded = includes.length === 0 ? () => true : matcher(includes);
  const isLeftOut = matcher(path_filters.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1)));
  return (path) => !isIncluded(path) || isLeftOut(path);
}

export function instructionsFor(
  { path_instructions }: RepositoryConfig,
  paths: string[],
): RepositoryConfig["path_instructions"] {
  return path_instructions.filter(({ path }) => paths.some(matcher([path])));
}
