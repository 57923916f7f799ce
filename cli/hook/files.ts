import { lstatSync, mkdirSync, realpathSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { shellQuote } from "../../domain/environment/shell-quote.ts";
import type { LocalRepository } from "../../infra/git/local-repository.ts";
import { findExecutables, orElse, packageRoot, readIfPresent } from "../../infra/system/files.ts";

/** In the git folder, so nothing in it is tracked and linked work trees share it. */
export const HOOK_FOLDER = "assay-hook";
/** The script that holds this machine's paths and the flags. Without it, pushes are not reviewed. */
export const LAUNCHER = "review";
export const PROGRAM = join(packageRoot, "dist/cli.js");

/** Where git looks for hooks unless `core.hooksPath` is set. */
export const ownHooksFolder = (source: LocalRepository) => join(source.commonFolder, "hooks");

export const hookFile = (source: LocalRepository, ...names: string[]) =>
  join(source.commonFolder, HOOK_FOLDER, ...names);

export const SCRIPT_MARK = '# Written by "assay hook install", and removed by "assay hook uninstall".';
export const SCRIPT_START = `#!/bin/sh\n${SCRIPT_MARK}\n`;

/** Shell that runs the program in `$other`, if there is one, and then the review. Each gets git's input. */
export const RUN_BOTH = `refs=$(cat; echo .)
if [ -f "$other" ] && [ -x "$other" ]; then printf %s "\${refs%.}" | "$other" "$@" || exit; fi
review=$(git rev-parse --git-common-dir)/${HOOK_FOLDER}/${LAUNCHER} || exit
if [ -f "$review" ]; then printf %s "\${refs%.}" | sh "$review" "$@" || exit; fi
`;

export const writeScript = (path: string, text: string) => writeFileSync(path, text, { mode: 0o755, flag: "wx" });

export const isThere = (path: string) => orElse(() => lstatSync(path), null) !== null;
export const isOurs = (path: string) => readIfPresent(path)?.includes(SCRIPT_MARK) === true;

/** Moves somebody's file out of harm's way, into the repository's hooks folder. Returns a note that says so. */
export function keep(source: LocalRepository, file: string, name: string, what = file): string {
  const folder = ownHooksFolder(source);
  mkdirSync(folder, { recursive: true });
  let kept = join(folder, name);
  while (isThere(kept)) kept += "~";
  renameSync(file, kept);
  return `${what} is kept as ${kept}, where git does not run it.`;
}

/** How to type `assay` in a shell, where it may not be on the PATH. */
export function assayCommand(): string {
  const isOnPath = findExecutables("assay")[0] === realpathSync(PROGRAM);
  return isOnPath ? "assay" : [process.execPath, PROGRAM].map(shellQuote).join(" ");
}
