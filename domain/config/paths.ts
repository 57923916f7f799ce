import { pluralize, quotePaths } from "../wording.ts";
import { bareGlob, compileGlobs, globsIn, isExclusion } from "./globs.ts";
import type { RepositoryConfig } from "./schema.ts";

export type Filters = Pick<RepositoryConfig, "path_filters" | "exclusions_ignore_case">;

/**
 * Sorts filters by what they do. A glob with no `!` that lies wholly inside an exclusion is an exception to it.
 * The others make up the allowlist: if there are any, only what they match is reviewed.
 */
function classifyFilters({ path_filters, exclusions_ignore_case: ignoresCase = false }: Filters) {
  const includes = path_filters.filter((glob) => !isExclusion(glob));
  const exclusionsOf = compileGlobs(path_filters.filter(isExclusion), { isNarrow: true, ignoresCase });
  // For each of the includes, the exclusions that it lies inside.
  const overridden = includes.map((glob) => {
    const [shallow = [], deep = []] = samplesOf(glob).map(exclusionsOf);
    const both = new Set(shallow);
    return new Set(deep.filter((exclusion) => both.has(exclusion)));
  });
  const allowlist = includes.filter((_, index) => overridden[index]?.size === 0);
  return { includes, exclusionsOf, overridden, allowlist };
}

/** A shallow and a deep path that the glob matches, with `*` standing for any name. */
function samplesOf(glob: string): string[] {
  const pattern = bareGlob(glob) || "**";
  return [pattern.replaceAll("**/", ""), pattern.replaceAll("**", "*/*/*")];
}

export function allowlistOf(filters: Filters): string[] {
  return classifyFilters(filters).allowlist;
}

/** Says why the filters leave a path out, if they do. */
function filterReasonFinder(filters: Filters): (path: string) => "excluded" | "not included" | null {
  const { includes, exclusionsOf, overridden, allowlist } = classifyFilters(filters);
  const includesOf = allowlist.length === 0 ? null : compileGlobs(includes);
  const exceptionsOf = allowlist.length === includes.length ? null : compileGlobs(includes, { isNarrow: true });
  return (path) => {
    const exclusions = exclusionsOf(path);
    const exceptions = (exclusions.length > 0 && exceptionsOf?.(path)) || [];
    if (exclusions.some((exclusion) => !exceptions.some((index) => overridden[index]?.has(exclusion))))
      return "excluded";
    return includesOf?.(path).length === 0 ? "not included" : null;
  };
}

export function exclusionMatcher(filters: Filters): (path: string) => boolean {
  const reasonFor = filterReasonFinder(filters);
  return (path) => reasonFor(path) !== null;
}

/** Matches what these globs would keep as filters. No globs match nothing. */
export function globMatcher(globs: string[]): (path: string) => boolean {
  const isExcluded = exclusionMatcher({ path_filters: globs });
  return (path) => globs.length > 0 && !isExcluded(path);
}

/** Those of the globs that match none of the paths. */
export function unmatchedGlobs(globs: string[], paths: string[]): string[] {
  const globsOf = compileGlobs(globs);
  const matched = new Set([...new Set(paths.map(globsOf))].flat());
  return globs.filter((_, index) => !matched.has(index));
}

/**
 * A slip in a filter with no `!` hides code that no filter names. So these notes name the ones that match no file
 * (`dead`), and those of the `excluded` files that were left out only for matching none of them.
 */
export function filterNotes(filters: Filters, dead: string[], excluded: string[]): string[] {
  const reasonFor = filterReasonFinder(filters);
  const outside = excluded.filter((path) => reasonFor(path) === "not included");
  return [
    dead.length > 0 && `In path_filters, no file of the repository matches ${quotePaths(dead, 20)}.`,
    outside.length > 0 &&
      `path_filters keeps only files that match ${quotePaths(allowlistOf(filters), 20)}, which left ${pluralize(outside.length, "file")} unread: ${quotePaths(outside, 3)}. A filter that is meant to leave files out starts with !.`,
  ].filter((note) => note !== false);
}

/** Names the exclusions that `.gitignore` would apply in every folder, where that would leave out one of these paths. */
export function rootOnlyNotes(filters: Filters, paths: string[]): string[] {
  const slashless = filters.path_filters.filter((glob) => /^![^/]+\/?$/.test(glob));
  if (slashless.length === 0) return [];
  const isExcluded = exclusionMatcher(filters);
  const nested = paths.filter((path) => path.includes("/") && !isExcluded(path));
  const exactly = (globs: string[]) => compileGlobs(globs, { isNarrow: true, ignoresCase: false });
  const [atRoot, anywhere] = [exactly(slashless), exactly(slashless.map((glob) => `**/${glob.slice(1)}`))];
  // What a glob does match was kept by an exception.
  const found = new Set(nested.flatMap((path) => anywhere(path).filter((index) => !atRoot(path).includes(index))));
  const missed = slashless.filter((_, index) => found.has(index));
  const [first] = missed.map((glob) => glob.slice(1));
  if (!first) return [];
  return [
    `In path_filters, files in folders were not left out by ${quotePaths(missed, 20)}, since globs start at the root. Write "!**/${first}" for every folder, or "!/${first}" for the root alone.`,
  ];
}

export function instructionsFor({ path_instructions }: RepositoryConfig, paths: string[]) {
  return path_instructions.filter(({ path }) => paths.some(globMatcher(globsIn(path))));
}
