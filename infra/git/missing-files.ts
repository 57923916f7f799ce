import { dirname } from "node:path";
import { CONFIG_FILES } from "../../domain/config/file-names.ts";
import { UserError } from "../../domain/errors.ts";
import { CONTEXT_NAMES, pathsAbove, RULES_NAMES } from "../../domain/review/rules.ts";
import { quotePaths } from "../../domain/wording.ts";
import { asInput, GitError } from "./git.ts";
import { listFiles } from "./list-files.ts";
import type { LocalRepository } from "./local-repository.ts";
import type { Mirror } from "./mirror.ts";
import { changedPaths } from "./tree-entries.ts";

async function missingObjects(mirror: Mirror, commits: string[]): Promise<Set<string>> {
  const args = ["rev-list", "--quiet", "--objects", "--no-walk", "--missing=print", ...commits, "--"];
  return new Set((await mirror.git(args)).match(/\w+/g));
}

/** The commit's files whose content the mirror does not hold. */
export async function missingFiles(mirror: Mirror, commit: string): Promise<string[]> {
  const missing = await missingObjects(mirror, [commit]);
  if (missing.size === 0) return [];
  const rows = (await mirror.git(["ls-tree", "-r", "-z", commit])).matchAll(/\d+ \w+ (\w+)\t([^\0]*)\0/g);
  return [...rows].filter(([, oid = ""]) => missing.has(oid)).map(([, , path = ""]) => path);
}

/**
 * A partial or damaged clone may lack files, and fetching them would change it. Refuses one that lacks a changed file
 * or a rule, or with no `base` any file. Returns the other files that the head lacks.
 */
export async function checkFilesPresent(
  mirror: Mirror,
  source: LocalRepository,
  { base, head }: { base?: string; head: string },
): Promise<string[]> {
  const mergeBase = (base && (await mirror.findMergeBase(base, head))) || head;
  const commits = [base ?? head, mergeBase, head];
  if ((await missingObjects(mirror, commits)).size === 0) return [];
  const refuse = async (what: string) => {
    throw new UserError(`This clone lacks ${what}, which Assay must read. ${await howToFetch(source)}`);
  };
  const [inBase = [], before = [], after = []] = await Promise.all(
    commits.map((commit) => missingFiles(mirror, commit)),
  ).catch((error) => (error instanceof GitError ? refuse("the list of a folder's files") : Promise.reject(error)));
  const changed = new Set(await changedPaths(mirror, mergeBase, head));
  const needed = new Set([
    ...[...before, ...after].filter((path) => changed.has(path)),
    ...(base ? await missingGuidance(mirror, base, [...changed], new Set(inBase)) : inBase),
  ]);
  return needed.size > 0 ? refuse(quotePaths([...needed], 3)) : after;
}

/** A rules or configuration file that cannot be read would pass for one that does not exist. So would a link to one. */
async function missingGuidance(mirror: Mirror, base: string, changed: string[], missing: Set<string>) {
  const names = [...RULES_NAMES, ...CONTEXT_NAMES, ".gitattributes", ".cursor"];
  const wanted = [...CONFIG_FILES, ...pathsAbove(changed, names)];
  const listed = await listFiles(mirror, base, wanted);
  const paths = wanted.filter((path) => listed.has(path) || listed.has(dirname(path)));
  const input = asInput(paths.map((path) => `${base}:${path}`));
  const answers = await mirror.git(["cat-file", "--batch-check", "--follow-symlinks"], { input });
  return paths.filter((path) => missing.has(path) || answers.includes(`${base}:${path} missing`));
}

async function howToFetch(source: LocalRepository): Promise<string> {
  const promisor = /^remote\.(.*)\.promisor/.exec(await source.git(["config", "--get-regexp", "\\.promisor$"], [1]));
  const remotes = (await source.git(["remote"])).split("\n");
  const remote = promisor?.[1] ?? (remotes.includes("origin") ? "origin" : remotes[0]);
  if (!remote) return 'Run "git hash-object -w FILE" on a copy of each file, and try again.';
  return `Run "git fetch --refetch --no-filter${remote === "origin" ? "" : ` ${remote}`}" and try again.`;
}
