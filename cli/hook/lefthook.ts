import { appendFileSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { LocalRepository } from "../../infra/git/local-repository.ts";
import { listIfPresent, readIfPresent } from "../../infra/system/files.ts";
import { HOOK_FOLDER, hookFile, LAUNCHER, ownHooksFolder, SCRIPT_MARK } from "./files.ts";

const LOCAL_FILE = "lefthook-local.yml";
const JOB_FILE = "lefthook.yml";
const EXCLUSION = `\n${SCRIPT_MARK}\n/${LOCAL_FILE}\n`;

/** It does nothing while Assay's own script is in place. Without `files`, lefthook skips it for a branch that is not checked out. */
const JOB = `pre-push:
  commands:
    assay:
      use_stdin: true
      files: ls -A
      run: |
        : {files}
        git=$(git rev-parse --git-common-dir) && review=$git/${HOOK_FOLDER}/${LAUNCHER}
        [ ! -f "$review" ] || grep -q ${HOOK_FOLDER} "$git/hooks/pre-push" || sh "$review" {1}
`;

export const isLefthookScript = (path: string) => readIfPresent(path)?.includes("call_lefthook") === true;

const excludeFile = (source: LocalRepository) => join(source.commonFolder, "info/exclude");
const jobPath = (source: LocalRepository, top: string) => JSON.stringify(relative(top, hookFile(source, JOB_FILE)));
const localConfig = (source: LocalRepository, top: string) => `${SCRIPT_MARK}\nextends: [${jobPath(source, top)}]\n`;

function findLocalConfig(top: string): string | undefined {
  return [top, join(top, ".config")]
    .flatMap((folder) => listIfPresent(folder).map((name) => join(folder, name)))
    .find((path) => /\/\.?lefthook-local\.\w+$/.test(path));
}

async function workTrees(source: LocalRepository): Promise<string[]> {
  const listing = await source.git(["worktree", "list", "--porcelain"]);
  return [...listing.matchAll(/^worktree (.+)\nHEAD/gm)].map(([, top = ""]) => top).filter(existsSync);
}

/** Whether lefthook runs the review from this work tree. */
export function isLefthookJob(source: LocalRepository, top: string): boolean {
  const config = readIfPresent(findLocalConfig(top) ?? "") ?? "";
  return isLefthookScript(join(ownHooksFolder(source), "pre-push")) && config.includes(`${HOOK_FOLDER}/${JOB_FILE}`);
}

/**
 * lefthook takes its hook's place back at each "npm install", and runs no other hook. So the review also becomes one of
 * its jobs, through its file for personal settings. Returns what the person should know.
 */
export async function addLefthookJob(source: LocalRepository): Promise<string[]> {
  writeFileSync(hookFile(source, JOB_FILE), JOB);
  mkdirSync(dirname(excludeFile(source)), { recursive: true });
  appendFileSync(excludeFile(source), EXCLUSION);
  return (await workTrees(source)).flatMap((top) => {
    const own = findLocalConfig(top);
    if (own && isLefthookJob(source, top)) return [];
    if (own)
      return `lefthook will replace the hook. To keep the review, add ${jobPath(source, top)} to "extends" in ${own}.`;
    writeFileSync(join(top, LOCAL_FILE), localConfig(source, top));
    return `Wrote ${join(top, LOCAL_FILE)}, which git ignores, so that the review outlasts "lefthook install".`;
  });
}

export async function removeLefthookJob(source: LocalRepository): Promise<void> {
  if (!existsSync(hookFile(source, JOB_FILE))) return;
  for (const top of await workTrees(source))
    if (readIfPresent(join(top, LOCAL_FILE)) === localConfig(source, top)) rmSync(join(top, LOCAL_FILE));
  const exclusions = readIfPresent(excludeFile(source));
  if (exclusions?.includes(EXCLUSION)) writeFileSync(excludeFile(source), exclusions.replace(EXCLUSION, ""));
  rmSync(hookFile(source, JOB_FILE));
}
