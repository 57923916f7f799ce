import { execFileSync } from "node:child_process";
import { dirname, resolve } from "node:path";
import { JAIL_PATHS } from "../../domain/jail-protocol.ts";

/** Runs git in the clone. It gets no `HOME`, where a set-up may have left configuration that runs programs. */
export function git(args: string[], index?: string): string {
  const env = { PATH: process.env.PATH, GIT_INDEX_FILE: index };
  return execFileSync("git", args, { cwd: JAIL_PATHS.clone, env, maxBuffer: Infinity, stdio: "pipe" }).toString();
}

export const inClone = (path: string) => resolve(JAIL_PATHS.clone, path);

/** The absolute paths that `git ls-files` lists. */
export function listFiles(options: string[] = [], index?: string): string[] {
  return git(["ls-files", "-z", ...options], index)
    .split("\0")
    .filter(Boolean)
    .map(inClone);
}

export interface TrackedFiles {
  files: Set<string>;
  folders: Set<string>;
}

export function listTracked(index?: string): TrackedFiles {
  const files = new Set(listFiles([], index));
  const folders = new Set<string>([JAIL_PATHS.clone]);
  for (const file of files) {
    for (let folder = dirname(file); !folders.has(folder); folder = dirname(folder)) folders.add(folder);
  }
  return { files, folders };
}

/** The nearest tracked folder above a path of the clone. */
export function nearestFolder(path: string, { folders }: TrackedFiles): string {
  let folder = dirname(path);
  while (!folders.has(folder) && folder !== "/") folder = dirname(folder);
  return folder;
}
