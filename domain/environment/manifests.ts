import { isOutsideProjects } from "./outside-projects.ts";
import { RECIPES } from "./recipes/registry.ts";

const MANIFEST =
  /(^|\/)(package\.json|pnpm-workspace\.yaml|pyproject\.toml|setup\.(py|cfg)|go\.(mod|work)|Cargo\.toml|pom\.xml)$/;

/** Of any package manager, with or without a recipe. */
export const LOCK_FILE =
  /\.lock(b|file|\.json)?$|(^|\/)((package|pnpm|conda)-lock\.(json|ya?ml)|npm-shrinkwrap\.json|pylock(\.[^/]+)?\.toml|go(\.work)?\.sum)$/;

/**
 * Whether it is a manifest or lock file of one of the repository's own projects.
 * A tool's settings and pip's requirements files may hold credentials, and are neither.
 * Nor is the lock file of a tool with no recipe, unless the repository's own `setup` may call it.
 */
export function isManifest(path: string, hasOwnSetUp: boolean): boolean {
  const isLockFile = LOCK_FILE.test(path) && (hasOwnSetUp || RECIPES.some(({ keyFiles }) => keyFiles.test(path)));
  return (MANIFEST.test(path) || isLockFile) && !isOutsideProjects(path);
}
