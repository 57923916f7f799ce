import { execFileSync } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync, rmSync } from "node:fs";
import { JAIL_PATHS } from "../domain/jail-protocol.ts";
import { rowsOf } from "./byte-paths.ts";

const GIT_FOLDER = `${JAIL_PATHS.clone}/.git`;

/** Runs git in the clone, with no home folder to take configuration from. */
export function gitRows(args: string[]): string[] {
  const env = { PATH: process.env.PATH };
  return rowsOf(execFileSync("git", args, { cwd: JAIL_PATHS.clone, env, maxBuffer: Infinity, stdio: "pipe" }));
}

/** A pattern for this path alone. A line break cannot be escaped, so any character may take its place. */
const patternOf = (path: string) => `/${path.replace(/[\\*?[ ]/g, "\\$&").replace(/[\r\n]/g, "?")}\n`;

/** Hides from `git status` all that is untracked now, and returns its topmost paths, as Latin-1. */
export function hideUntracked(): string[] {
  if (!existsSync(GIT_FOLDER)) return [];
  const paths = gitRows(["ls-files", "-z", "--others", "--directory"]).map((path) => path.replace(/\/$/, ""));
  mkdirSync(`${GIT_FOLDER}/info`, { recursive: true });
  appendFileSync(`${GIT_FOLDER}/info/exclude`, `\n${paths.map(patternOf).join("")}`, "latin1");
  return paths;
}

/** Removes those of `paths` that would change how git treats the commit's files beside them. */
export function removeGitSettings(paths: string[]): void {
  for (const path of paths.filter((each) => /(^|\/)\.git(ignore|attributes|modules)$/.test(each)))
    rmSync(Buffer.from(`${JAIL_PATHS.clone}/${path}`, "latin1"), { recursive: true, force: true });
}
