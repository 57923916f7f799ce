import { posix } from "node:path";
import { JAIL_PATHS } from "../jail-protocol.ts";
import { isOutsideProjects } from "./outside-projects.ts";
import type { Folder, Project, Recipe } from "./recipes/recipe.ts";
import { RECIPES } from "./recipes/registry.ts";

/** What recipes see of a commit. */
export interface CommitFiles {
  paths: string[];
  /** By path, for the files that `isReadByRecipes` picks. */
  texts: Map<string, string>;
}

export interface FoundProject extends Project {
  recipe: Recipe;
  folder: Folder;
  isMember(path: string): boolean;
}

/** Beyond these, the deeper ones are left to a repository's own `setup`. */
const MAX_PROJECTS = 20;
/** Bounds the work for a commit that holds a great many manifests. */
const MAX_FOLDERS = 500;

export function isReadByRecipes(path: string): boolean {
  return RECIPES.some(({ reads }) => reads?.test(path));
}

export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

/** The path from `folder`, or undefined if it is not below it. */
export function pathBelow(folder: string, path: string): string | undefined {
  if (folder === "") return path || undefined;
  return path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : undefined;
}

/** A commit's projects, those nearest the root first. A workspace counts once. */
export function findProjects({ paths, texts }: CommitFiles): FoundProject[] {
  const known = new Set(paths);
  const open = (name: string): Folder => ({
    name,
    inJail: posix.join(JAIL_PATHS.clone, name),
    files: () => filesIn(paths, name),
    has: (path) => known.has(posix.join(name, path)),
    read: (path) => texts.get(posix.join(name, path)) ?? "",
    others: () => names.filter((other) => other !== name).map(open),
  });
  const manifests = paths.filter(
    (path) => RECIPES.some(({ keyFiles }) => keyFiles.test(path)) && !isOutsideProjects(path),
  );
  const depth = (name: string) => (name === "" ? 0 : name.split("/").length);
  const names = [...new Set(["", ...manifests.map(folderOf)])]
    .sort()
    .sort((a, b) => depth(a) - depth(b))
    .slice(0, MAX_FOLDERS);

  const found: FoundProject[] = [];
  for (const folder of names.map(open)) {
    const taken = new Set(found.filter((other) => covers(other, folder.name)).map(({ recipe }) => recipe.toolchain));
    for (const recipe of RECIPES) {
      const project = taken.has(recipe.toolchain) ? undefined : recipe.projectIn(folder);
      if (!project) continue;
      taken.add(recipe.toolchain);
      if (found.push({ ...project, recipe, folder, isMember: recipe.memberMatcher(folder) }) === MAX_PROJECTS)
        return found;
    }
  }
  return found;
}

function filesIn(paths: string[], folder: string): string[] {
  const prefix = folder && `${folder}/`;
  return paths.filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length));
}

/** Whether a project's set-up installs what is in this folder. */
export function covers({ folder, isMember }: FoundProject, name: string): boolean {
  const member = pathBelow(folder.name, name);
  return name === folder.name || (member !== undefined && isMember(member));
}
