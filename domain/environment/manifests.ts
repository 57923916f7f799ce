import { isOutsideProjects } from "./find-projects.ts";

const MANIFEST =
  /(^|\/)(package\.json|pnpm-workspace\.yaml|pyproject\.toml|setup\.(py|cfg)|go\.(mod|work)|Cargo\.toml|pom\.xml)$/;

/** Of any package manager, with or without a recipe. */
export const LOCK_FILE =
  /\.lock(b|file|\.json)?$|(^|\/)((package|pnpm|conda)-lock\.(json|ya?ml)|npm-shrinkwrap\.json|pylock(\.[^/]+)?\.toml|go(\.work)?\.sum)$/;

/**
 * Whether it is a manifest or lock file of one of the repository's own projects.
 * A tool's settings and pip's requirements files may hold credentials, and are neither.
 */
export function isManifest(path: string): boolean {
  return (MANIFEST.test(path) || LOCK_FILE.test(path)) && !isOutsideProjects(path);
}
