import type { RepositoryConfig } from "../config/schema.ts";

export interface RulesFile {
  path: string;
  text: string;
}

/** All that the base branch says about how to review. */
export interface Guidance {
  rules: RulesFile[];
  context: RulesFile[];
  config: RepositoryConfig;
  configProblem: string | null;
}

export const CONTEXT_NAMES = ["AGENTS.md", "CLAUDE.md"];
export const RULES_NAMES = ["REVIEW.md", ".cursor/BUGBOT.md"];

/** Rules are never cut short, since the verdict depends on all of them. */
export const MOST_RULES_BYTES = 200_000;

/** Where files of these names would govern the changed ones: the root first, the nearest last. */
export function pathsAbove(changedPaths: string[], names: string[]): string[] {
  const folders = new Set([""]);
  for (const path of changedPaths) {
    for (let end = path.indexOf("/"); end !== -1; end = path.indexOf("/", end + 1)) folders.add(path.slice(0, end + 1));
  }
  const depth = (folder: string) => folder.split("/").length;
  return [...folders]
    .sort((a, b) => depth(a) - depth(b) || (a < b ? -1 : 1))
    .flatMap((folder) => names.map((name) => folder + name));
}
