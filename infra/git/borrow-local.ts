import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { quotePaths } from "../../domain/wording.ts";
import type { LocalRepository } from "./local-repository.ts";
import type { Mirror } from "./mirror.ts";
import { checkFilesPresent } from "./missing-files.ts";
import { changedPaths } from "./tree-entries.ts";
import { copyIfPresent, storeWorkTree } from "./work-tree.ts";

export interface BorrowedChange {
  /** With `uncommitted` or `onlyStaged`, a commit of the work tree or the index that exists only in the mirror. */
  head: string;
  /** A commit of the index, when it holds versions of files that are neither committed nor in the work tree. */
  staged: { head: string; paths: string[] } | null;
  /** A commit of the work tree, if that was read. */
  workTree: string | null;
  /** Where the index, if it was read, differs from the last commit. */
  stagedPaths: string[];
  /** What was left out. */
  notes: string[];
}

interface Loan {
  base: string;
  head: string;
  uncommitted: boolean;
  onlyStaged?: boolean;
  /** Reads the work tree even if it is no part of the change. */
  needsWorkTree?: boolean;
}

/** Lets the mirror read a local repository's objects in place, which takes no time whatever its size. */
export async function borrowLocal(mirror: Mirror, source: LocalRepository, loan: Loan): Promise<BorrowedChange> {
  const { base, head, uncommitted, onlyStaged = false, needsWorkTree = false } = loan;
  await mirror.ensureCreated(head);
  // Before the objects are shared: git would touch the source's copy of any object that it writes again.
  const withWorkTree = uncommitted || needsWorkTree;
  const stored = withWorkTree || onlyStaged ? await storeWorkTree(mirror, source, head, withWorkTree) : null;
  if (stored) await emptyCommit((args, input) => mirror.git([...args, "-w"], { input }));
  await shareObjects(mirror, source);
  const commit = (tree: string) => commitLocally(mirror, tree, [head, ...source.mergeHeads()], "Uncommitted changes");
  const workTree = stored?.workTree ? await commit(stored.workTree) : null;
  const tip = (uncommitted && workTree) || (stored && onlyStaged ? await commit(stored.index) : head);
  const missing = await checkFilesPresent(mirror, source, { base, head: tip });

  const differing = async (tree: string | null) =>
    stored && tree ? changedPaths(mirror, "--ignore-submodules", tree, stored.index) : [];
  const [stagedPaths, edited] = await Promise.all([differing(head), differing(uncommitted ? workTree : null)]);
  const isEdited = new Set(edited);
  const paths = stagedPaths.filter((path) => isEdited.has(path));
  const staged = stored && paths.length > 0 ? { head: await commit(stored.index), paths } : null;
  await mirror.keep([base, tip, ...(staged ? [staged.head] : [])]);
  const missingNote = `This clone lacks ${quotePaths(missing)}, which the change does not touch. The reviewer had to do without.`;
  const notes = [...((uncommitted && stored?.notes) || []), ...(missing.length > 0 ? [missingNote] : [])];
  return { head: tip, staged, workTree, stagedPaths, notes };
}

/** A commit that only the mirror has. */
export function commitLocally(mirror: Mirror, tree: string, parents: string[], message: string): Promise<string> {
  const identity = ["-c", "user.name=Assay", "-c", "user.email=assay@localhost"];
  return mirror.git([...identity, "commit-tree", tree, ...parents.flatMap((sha) => ["-p", sha]), "-m", message]);
}

/** As `borrowLocal`, for all the files of one commit. */
export async function borrowCommit(mirror: Mirror, source: LocalRepository, sha: string): Promise<void> {
  await mirror.ensureCreated(sha);
  await shareObjects(mirror, source);
  await checkFilesPresent(mirror, source, { head: sha });
  await mirror.keep([sha]);
}

/** The id of a commit with no files, which stands in for the head of a branch that has no commit yet. */
export async function emptyCommit(git: (args: string[], input: string) => Promise<string>): Promise<string> {
  const tree = await git(["hash-object", "-t", "tree", "--stdin"], "");
  return git(["hash-object", "-t", "commit", "--stdin"], undatedCommit(tree, [], "No files\n"));
}

/** The text of a commit with no date, so that the same input gives the same id. */
export function undatedCommit(tree: string, parents: string[], message = ""): string {
  const signature = "Assay <assay@localhost> 0 +0000";
  const links = [`tree ${tree}`, ...parents.map((sha) => `parent ${sha}`)];
  return [...links, `author ${signature}`, `committer ${signature}`, "", message].join("\n");
}

export async function shareObjects(mirror: Mirror, source: LocalRepository): Promise<void> {
  await writeFile(join(mirror.folder, "objects/info/alternates"), `${join(source.commonFolder, "objects")}\n`);
  await copyIfPresent(source.commonFolder, mirror.folder, "shallow");
}
