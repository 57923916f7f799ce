import { UserError } from "../errors.ts";
import { isOutsideProjects } from "./outside-projects.ts";
import { RECIPES } from "./recipes/registry.ts";
import { folderRequiring } from "./recipes/requirements.ts";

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

/** Throws if the withheld file at `path` is one without which pip's default set-up would succeed and install nothing. */
export function refuseWithheldRequirements(path: string, isWithheld: (path: string) => boolean): void {
  const folder = folderRequiring(path);
  if (folder === undefined || isOutsideProjects(path)) return;
  // Where even a manifest would be withheld, the whole folder is, and it is no project.
  if (isWithheld(`${folder}setup.py`)) return;
  throw new UserError(
    `path_filters excludes ${JSON.stringify(path)}. List it in environment.needs, or write environment.setup.`,
  );
}
