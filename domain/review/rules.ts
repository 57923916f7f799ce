import { CONFIG_FILES } from "../config/file-names.ts";
import type { RepositoryConfig } from "../config/schema.ts";
import { foldersAbove, refuseLongPaths } from "../diff/paths.ts";

export interface RulesFile {
  path: string;
  text: string;
  /** For background whose place does not show it: which files it is about, or which file led to it. */
  about?: string;
}

/** All that the base branch says about how to review. */
export interface Guidance {
  rules: RulesFile[];
  context: RulesFile[];
  config: RepositoryConfig;
  /** Plain-text warnings about configuration or rules. Absent from a snapshot that 0.1.0 stored. */
  guidanceNotes?: string[];
  /** Absent from older snapshots, as is `unusedGuidance`. */
  configFile?: string | null;
  /** Plain-text sentences on the keys and files of other tools that are left aside, which is no mistake. */
  unusedGuidance?: string[];
  /** The one such note of a snapshot that 0.1.0 stored. */
  configProblem?: string | null;
}

/** What a review's summary says of its guidance. With no model, only the configuration has any effect. */
export function guidanceSummary({ configFile, rules, context, unusedGuidance = [] }: Guidance, hasModel: boolean) {
  const read = hasModel ? [...rules, ...context].map(({ path }) => path) : [];
  return { files: [...new Set([...(configFile ? [configFile] : []), ...read])], unused: unusedGuidance };
}

export const CONTEXT_NAMES = ["AGENTS.md", "CLAUDE.md"];
export const RULES_NAMES = ["REVIEW.md", ".cursor/BUGBOT.md"];

/** Rules are never cut short, since the verdict depends on all of them. */
export const MAX_RULES_BYTES = 200_000;

const depth = (path: string) => path.split("/").length;

export function nearestFirst(a: string, b: string): number {
  return depth(b) - depth(a);
}

/** Each path at which a file of one of these names would apply to a changed file: the root first, the nearest last. */
export function pathsAbove(changedPaths: string[], names: string[]): string[] {
  refuseLongPaths(changedPaths);
  return [...new Set(["", ...changedPaths.flatMap(foldersAbove)])]
    .map((folder) => ({ folder, depth: depth(folder) }))
    .sort((a, b) => a.depth - b.depth || (a.folder < b.folder ? -1 : 1))
    .flatMap(({ folder }) => names.map((name) => folder + name));
}

/** Folders where people also put files that are meant for the whole repository. */
export const TOOL_FOLDERS = [".github/", ".gitlab/", ".gitea/", ".forgejo/", ".config/"];

/** For a file that looks like rules or configuration but is not read: how to name or place it so that it is. */
export function misplacedFileAdvice(path: string, configFile: string | null): string | null {
  const name = path.slice(path.lastIndexOf("/") + 1);
  const isAtTop = name === path || TOOL_FOLDERS.includes(path.slice(0, -name.length));
  if (CONFIG_FILES.includes(path) && configFile && CONFIG_FILES.indexOf(configFile) < CONFIG_FILES.indexOf(path))
    return `${configFile} is used in its place`;
  if (/^\.?(assay|coderabbit)(rc|\.config)?\.(ya?ml|json|toml)(\.txt)?$/i.test(name))
    return `configuration must be in the file ${/assay/i.test(name) ? ".assay.yaml" : ".coderabbit.yaml"} at the root`;
  if (/^\.?(review|bugbot)\.(md|markdown|txt|md\.txt)$/i.test(name))
    return "rules must be in a file named REVIEW.md or .cursor/BUGBOT.md, at the root or in the folder that they govern";
  // Below the root, a lower-case agents.md is usually a page of documentation.
  if (CONTEXT_NAMES.includes(isAtTop ? name.toUpperCase().replace(/\.MD$/, ".md") : name))
    return "background must be in a file named AGENTS.md or CLAUDE.md, at the root or in the folder that it is about";
  return null;
}
