import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { quotePaths } from "../../domain/wording.ts";
import type { LocalRepository } from "./local-repository.ts";
import type { Mirror } from "./mirror.ts";
import { checkFilesPresent } from "./missing-files.ts";
import { copyIfPresent, storeWorkTree } from "./work-tree.ts";

interface BorrowedChange {
  /** With `uncommitted`, a commit of the work tree that exists only in the mirror. */
  head: string;
  /** A commit of the index, when it holds versions of files that are neither committed nor in the work tree. */
  staged: { head: string; paths: string[] } | null;
  /** What was left out. */
  notes: string[];
}

/** Lets the mirror read a local repository's objects in place, which takes no time whatever its size. */
export async function borrowLocal(
  mirror: Mirror,
  source: LocalRepository,
  { base, head, uncommitted }: { base: string; head: string; uncommitted: boolean },
): Promise<BorrowedChange> {
  await mirror.ensureCreated(head);
  // Before the objects are shared: git would touch the source's copy of any object that it writes again.
  const stored = uncommitted ? await storeWorkTree(mirror, source, head) : null;
  if (stored) await emptyCommit((args, input) => mirror.git([...args, "-w"], { input }));
  await shareObjects(mirror, source);
  const identity = ["-c", "user.name=Assay", "-c", "user.email=assay@localhost"];
  const parents = [head, ...source.mergeHeads()].flatMap((sha) => ["-p", sha]);
  const commit = (tree: string) =>
    mirror.git([...identity, "commit-tree", tree, ...parents, "-m", "Uncommitted changes"]);
  const tip = stored ? await commit(stored.workTree) : head;
  const missing = await checkFilesPresent(mirror, source, { base, head: tip });
  const paths = stored ? await hiddenByWorkTree(mirror, head, stored) : [];
  const staged = stored && paths.length > 0 ? { head: await commit(stored.index), paths } : null;
  await mirror.keep([base, tip, ...(staged ? [staged.head] : [])]);
  const missingNote = `This clone lacks ${quotePaths(missing)}, which the change does not touch. The reviewer had to do without.`;
  return { head: tip, staged, notes: [...(stored?.notes ?? []), ...(missing.length > 0 ? [missingNote] : [])] };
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
  const signature = "Assay <assay@localhost> 0 +0000";
  const text = `tree ${tree}\nauthor ${signature}\ncommitter ${signature}\n\nNo files\n`;
  return git(["hash-object", "-t", "commit", "--stdin"], text);
}

async function shareObjects(mirror: Mirror, source: LocalRepository): Promise<void> {
  await writeFile(join(mirror.folder, "objects/info/alternates"), `${join(source.commonFolder, "objects")}\n`);
  await copyIfPresent(source.commonFolder, mirror.folder, "shallow");
}

async function hiddenByWorkTree(mirror: Mirror, head: string, trees: { index: string; workTree: string }) {
  const differing = async (tree: string) =>
    (await mirror.git(["diff-tree", "-r", "-z", "--name-only", "--ignore-submodules", tree, trees.index])).split("\0");
  const [staged, edited] = await Promise.all([differing(head), differing(trees.workTree)]);
  const isEdited = new Set(edited);
  return staged.filter((path) => path !== "" && isEdited.has(path));
}
