import { posix } from "node:path";
import { isExclusion } from "../config/globs.ts";
import { allowlistOf, exclusionMatcher, type Filters, globMatcher } from "../config/paths.ts";
import type { RepositoryConfig } from "../config/schema.ts";
import type { FileDiff } from "../diff/types.ts";
import { isManifest } from "../environment/manifests.ts";
import { quotePaths } from "../wording.ts";

/** The files that `!` filters keep out of an agent's clone. */
export interface Withheld {
  /** Equal for filters that withhold the same files. */
  key: string;
  matches(path: string): boolean;
  /** Ends the agent's prompt, so that it does not report these files as missing. */
  note: string;
}

/**
 * Undefined when no filter starts with `!`. A file that is only outside an allowlist stays, as context.
 * With the environment on, so does what it `needs`, and manifests and lock files unless their whole folder is excluded.
 */
export function withheldBy({
  path_filters,
  exclusions_ignore_case,
  environment,
}: Filters & Pick<RepositoryConfig, "environment">): Withheld | undefined {
  const exclusions = path_filters.filter(isExclusion);
  if (exclusions.length === 0) return undefined;
  const allowlist = new Set(allowlistOf({ path_filters, exclusions_ignore_case }));
  const withExceptions = path_filters.filter((glob) => !allowlist.has(glob));
  const isExcluded = exclusionMatcher({ path_filters: withExceptions, exclusions_ignore_case });
  const isNeeded = globMatcher(environment?.needs ?? []);
  const isInExcludedFolder = (path: string) => path.includes("/") && isExcluded(posix.join(path, "../any-file"));
  const isForSetUp = (path: string) =>
    isNeeded(path) || (isManifest(path, environment?.setup !== undefined) && !isInExcludedFolder(path));
  const isKept = (path: string) => configuresReview(path) || (environment && isForSetUp(path));
  return {
    key: JSON.stringify([path_filters, exclusions_ignore_case, environment?.needs, environment?.setup !== undefined]),
    matches: (path) => isExcluded(path) && !isKept(path),
    note: `The repository's filters ${quotePaths(exclusions, 20)} keep some files out of your clone and its history. \`git ls-files\` still names them. They exist, so do not report them as missing, and do not write them.`,
  };
}

/** A file that is moved out of a withheld path may lose its secrets on the way, so the lines that it lost are blank. */
export function withoutWithheldLines(file: FileDiff, withheld: Withheld | undefined): FileDiff {
  if (file.oldPath === null || !withheld?.matches(file.oldPath)) return file;
  const isRemoved = (line: string) => line.startsWith("-");
  if (!file.hunks.some(({ lines }) => lines.some(isRemoved))) return file;
  return {
    ...file,
    hunks: file.hunks.map((hunk) => ({ ...hunk, lines: hunk.lines.map((line) => (isRemoved(line) ? "-" : line)) })),
    notes: [...file.notes, "its removed lines are shown blank, as the filters withhold its old version"],
  };
}

/** Whether the file holds rules or configuration for reviews. No filter or attribute can exclude such a file. */
export function configuresReview(path: string): boolean {
  return /(^|\/)(\.gitattributes|REVIEW\.md|BUGBOT\.md|AGENTS\.md|CLAUDE\.md|\.(assay|coderabbit)\.ya?ml)$/.test(path);
}
