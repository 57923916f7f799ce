import { globMatcher } from "../../config/paths.ts";
import { isObject, type JsonObject, parseObject } from "../../json.ts";
import type { Folder, Project } from "./recipe.ts";

/** Empty where it is malformed, which the package manager will report. */
function manifestOf(folder: Folder): JsonObject {
  return parseObject(folder.read("package.json")) ?? {};
}

/** What npm, pnpm and Yarn have in common. */
export function nodeProject(folder: Folder, program: string, setup: string): Project {
  const { scripts } = manifestOf(folder);
  return {
    setup,
    test: isObject(scripts) && scripts.test ? `${program} test` : undefined,
    keyFiles: ["patches"],
    path: [`${folder.inJail}/node_modules/.bin`],
  };
}

export function isWorkspaceMember(root: Folder, member: string): boolean {
  const { workspaces } = manifestOf(root);
  const globs = isObject(workspaces) ? workspaces.packages : workspaces;
  return Array.isArray(globs) && globMatcher(globs.map((glob) => `${glob}/package.json`))(`${member}/package.json`);
}
