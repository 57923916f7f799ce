import { posix } from "node:path";
import type { EnvironmentConfig } from "../config/environment.ts";
import { type CommitFiles, covers, type FoundProject, findProjects, folderOf, pathBelow } from "./find-projects.ts";
import { LOCK_FILE } from "./manifests.ts";
import { isOutsideProjects } from "./outside-projects.ts";
import { RECIPES } from "./recipes/registry.ts";
import { shellQuote } from "./shell-quote.ts";
import { TOOLCHAINS, type Toolchain } from "./types.ts";

/** How to set up one commit and run its code. Commands run at the repository's root. */
export interface EnvironmentPlan {
  /** Null where there is nothing to install. */
  setup: string | null;
  /** The same for a person, in their own checkout. */
  byHand: string | null;
  /** Runs before `setup`, in the same jail. */
  bootstrap: string | null;
  build: string | null;
  testCommands: string[];
  toolchains: Toolchain[];
  /** For the jails after the set-up. They are no part of a key. */
  laterToolchains: Toolchain[];
  /** The programs that `setup` is known to need. */
  programs: string[];
  /** The tracked files that decide what `setup` installs. */
  keyFiles: string[];
  /** The tracked files that `setup` may compile into an extension module. */
  nativeSources: string[];
  variables: Record<"setUp" | "offline", Record<string, string>>;
  path: string[];
}

const NATIVE_SOURCE =
  /\.([ch](c|h|pp|xx)?|mm?|cuh?|pyx|px[di]|rs|f(90|95)?|gypi?|cmake)$|(^|\/)(CMakeLists\.txt|meson\.build)$/i;

export function planEnvironment(files: CommitFiles, config: Partial<EnvironmentConfig>): EnvironmentPlan {
  const projects = findProjects(files);
  const custom = config.setup;
  // A repository's own command may call anything, as `make deps` does.
  const toolchains = TOOLCHAINS.filter((name) => custom || projects.some(({ recipe }) => recipe.toolchain === name));
  const hasOwnCommands = config.build !== undefined || Object.keys(config.checks ?? {}).length > 0;
  const recipes = RECIPES.filter(({ toolchain }) => toolchains.includes(toolchain));
  const variablesFor = (jail: "setUp" | "offline"): Record<string, string> =>
    Object.assign(
      {},
      ...recipes.flatMap(({ variables }) => [variables?.always, variables?.[jail]]),
      ...projects.map(({ variables }) => variables).reverse(),
    );
  const commands = (kind: "bootstrap" | "setup" | "build" | "test") =>
    projects.flatMap(({ folder, [kind]: command }) => (command ? [inFolder(folder.name, command)] : []));
  const script = (kind: "setup" | "build") => commands(kind).join("\n") || null;
  const forCustom = custom ? recipes.flatMap((recipe) => recipe.forCustomSetup?.(custom) ?? []) : [];
  const bootstraps = new Set([...commands("bootstrap"), ...forCustom.flatMap(({ bootstrap }) => bootstrap ?? [])]);
  const isKeyFile = [...projects.map(keyFileMatcher), ...(custom ? [customKeyFileMatcher(custom)] : [])];
  return {
    setup: custom ?? script("setup"),
    byHand:
      custom ??
      (projects.map(({ folder, byHand, setup }) => inFolder(folder.name, byHand ?? setup)).join("\n") || null),
    // A repository's own command may need none of these, and is its way around a project that fails.
    bootstrap: [...bootstraps].map((command) => (custom ? `{ ${command}; } || true` : command)).join("\n") || null,
    build: config.build ?? (custom ? null : stoppingAtFailure(script("build"))),
    testCommands: commands("test"),
    toolchains,
    laterToolchains: hasOwnCommands || projects.length === 0 ? [...TOOLCHAINS] : toolchains,
    programs: custom ? [] : [...new Set(projects.flatMap(({ recipe }) => recipe.programs))],
    keyFiles: files.paths.filter((path) => isKeyFile.some((matches) => matches(path))),
    nativeSources: files.paths.filter(
      (path) =>
        NATIVE_SOURCE.test(path) && projects.some(({ compiles, folder }) => compiles && pathBelow(folder.name, path)),
    ),
    variables: { setUp: variablesFor("setUp"), offline: variablesFor("offline") },
    path: [...new Set([...projects, ...forCustom].flatMap(({ path = [] }) => path))],
  };
}

/** What a set-up's jail runs. It ends at the first line that fails. */
export function setUpScript({ bootstrap, setup }: EnvironmentPlan): string {
  return ["exec 2>&1", "set -e", bootstrap, setup].filter(Boolean).join("\n");
}

/** In a shell of its own, since a person may paste it into theirs. */
function stoppingAtFailure(script: string | null): string | null {
  return script?.includes("\n") ? `(set -e\n${script}\n)` : script;
}

export function inFolder(name: string, command: string): string {
  return name === "" ? command : `(cd ${shellQuote(name.replace(/^-/, "./-"))} || exit; ${command})`;
}

function isAtOrBelow(names: Set<string>, path: string): boolean {
  return path !== "" && (names.has(path) || isAtOrBelow(names, folderOf(path)));
}

function keyFileMatcher(project: FoundProject): (path: string) => boolean {
  const { recipe, folder, keyFiles = [] } = project;
  const named = new Set(keyFiles.map((path) => posix.join(folder.name, path, ".")));
  return (path) => {
    if (isAtOrBelow(named, path)) return true;
    if (!recipe.keyFiles.test(path)) return false;
    // A tool's own folder, such as `.cargo`, belongs to the folder that holds it.
    const owner = folderOf(path.replace(/(^|\/)(\.[^/]+)\/.*/, "$1$2"));
    // Package managers also read the configuration of the folders above a project.
    if (owner === folder.name || pathBelow(owner, folder.name)) return true;
    return pathBelow(folder.name, owner) !== undefined && (!isOutsideProjects(`${owner}/`) || covers(project, owner));
  };
}

/** The files that the command names, every recipe's key files and all lock files, since it may call any package manager. */
function customKeyFileMatcher(command: string): (path: string) => boolean {
  const words = command.split(/[\s"'`;&|()<>=]+/).map((word) => posix.join(word, "."));
  const named = new Set(words.includes("make") ? [...words, "Makefile", "GNUmakefile", "makefile"] : words);
  // As in `cd web && ./install.sh`.
  const isNamed = (path: string) => named.has(path) || (named.has(folderOf(path)) && named.has(posix.basename(path)));
  const isInReach = (path: string) => !isOutsideProjects(path) || isAtOrBelow(named, path);
  const patterns = [LOCK_FILE, ...RECIPES.map(({ keyFiles }) => keyFiles)];
  return (path) => isNamed(path) || (patterns.some((pattern) => pattern.test(path)) && isInReach(path));
}
