import { globMatcher } from "../../config/paths.ts";
import { isObject } from "../../json.ts";
import type { Folder, Project } from "./recipe.ts";

/** Empty where it is malformed, which the package manager will report. */
function manifestOf(folder: Folder): Record<string, unknown> {
  try {
    const manifest: unknown = JSON.parse(folder.read("package.json"));
    return isObject(manifest) ? manifest : {};
  } catch {
    return {};
  }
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
