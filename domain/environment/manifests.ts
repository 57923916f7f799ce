import { isOutsideProjects } from "./find-projects.ts";

const MANIFEST =
  /(^|\/)(package(-lock)?\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|yarn\.lock|pyproject\.toml|uv\.lock|setup\.(py|cfg)|[^/]*(requirements|constraints)[^/]*(\/[^/]+)?\.(txt|in)|go\.(mod|sum|work|work\.sum)|Cargo\.(toml|lock)|pom\.xml)$/;

/** Whether it is a manifest or lock file of one of the repository's own projects. A tool's settings may hold credentials, and are neither. */
export function isManifest(path: string): boolean {
  return MANIFEST.test(path) && !isOutsideProjects(path);
}
