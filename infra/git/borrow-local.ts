import { existsSync } from "node:fs";
import { cp, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { UserError } from "../../domain/errors.ts";
import { GitError } from "./git.ts";
import type { LocalRepository } from "./local-repository.ts";
import type { Mirror } from "./mirror.ts";
import { MODES } from "./tree-entries.ts";

/** Settings that decide which files count as changed, and that run nothing. */
const WORK_TREE_SETTINGS = "^core\\.(excludesfile|autocrlf|eol|filemode|symlinks|ignorecase|sparsecheckout(cone)?)$";

/**
 * Lets the mirror read a local repository's objects in place, which takes no time whatever its size.
 * Returns the head: with `uncommitted`, a commit of the work tree that exists only in the mirror.
 */
export async function borrowLocal(
  mirror: Mirror,
  source: LocalRepository,
  { base, head, uncommitted }: { base: string; head: string; uncommitted: boolean },
): Promise<string> {
  await mirror.ensureCreated(head);
  // Before the objects are shared: git would touch the source's copy of any object that it writes again.
  const tree = uncommitted ? await storeWorkTree(mirror, source, head) : null;
  await writeFile(join(mirror.folder, "objects/info/alternates"), `${join(source.commonFolder, "objects")}\n`);
  await copyIfPresent(source.commonFolder, mirror.folder, "shallow");
  const identity = ["-c", "user.name=Assay", "-c", "user.email=assay@localhost"];
  const tip = tree
    ? await mirror.git([...identity, "commit-tree", tree, "-p", head, "-m", "Uncommitted changes"])
    : head;
  await mirror.keep([base, tip]);
  return tip;
}

async function storeWorkTree(mirror: Mirror, source: LocalRepository, head: string): Promise<string> {
  if (source.isBare) throw new UserError(`${source.folder} is a bare repository. Leave out --uncommitted.`);
  const indexFiles = (await readdir(source.gitFolder)).filter((name) => /^(index$|sharedindex\.)/.test(name));
  for (const name of [...indexFiles, "info/sparse-checkout"])
    await copyIfPresent(source.gitFolder, mirror.folder, name);
  await copyIfPresent(source.commonFolder, mirror.folder, "info/exclude");
  const settings = (await source.git(["config", "-z", "--get-regexp", WORK_TREE_SETTINGS], [1]))
    .split("\0")
    .filter(Boolean)
    .flatMap((setting) => ["-c", setting.replace("\n", "=")]);
  try {
    const workTree = await source.git(["rev-parse", "--show-toplevel"]);
    const env = { GIT_WORK_TREE: workTree, HOME: process.env.HOME, XDG_CONFIG_HOME: process.env.XDG_CONFIG_HOME };
    if ((await source.git(["config", "--bool", "index.sparse"], [1])) === "true") await copyTrees(mirror, source, head);
    await stageAll((args, input) => mirror.git([...settings, ...args], { cwd: workTree, env, input }));
    return await mirror.git(["write-tree", "--missing-ok"]);
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    throw new UserError(`The uncommitted changes could not be read: ${error.reason} Commit them and try again.`);
  }
}

/** Submodules are staged apart: `git add` would run `git status` in each, and with it their filters. */
async function stageAll(git: (args: string[], input?: string) => Promise<string>): Promise<void> {
  const submodules = (await git(["ls-files", "--stage", "-z"]))
    .split("\0")
    .filter((row) => row.startsWith(MODES.submodule))
    .map((row) => `${row.slice(row.indexOf("\t") + 1)}\0`);
  const pathspecs = [".\0", ...submodules.map((path) => `:(exclude,literal)${path}`)].join("");
  await git(["add", "--all", "--pathspec-from-file=-", "--pathspec-file-nul"], pathspecs);
  await git(["update-index", "--remove", "--ignore-skip-worktree-entries", "-z", "--stdin"], submodules.join(""));
}

/** A sparse index holds whole folders by their trees. Without those, their files would seem deleted. */
async function copyTrees(mirror: Mirror, source: LocalRepository, head: string): Promise<void> {
  const trees = await source.git([
    "rev-list",
    "--objects",
    "--no-object-names",
    "--filter=blob:none",
    `${head}^{tree}`,
  ]);
  const env = { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(source.commonFolder, "objects")) };
  await mirror.git(["pack-objects", "--quiet", "objects/pack/pack"], { env, input: `${trees}\n` });
}

async function copyIfPresent(from: string, to: string, name: string): Promise<void> {
  // The index's own time tells git which of its entries to trust.
  const options = { preserveTimestamps: true, dereference: true };
  if (existsSync(join(from, name))) await cp(join(from, name), join(to, name), options);
}
