import { existsSync, lstatSync } from "node:fs";
import { cp, readdir, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { UserError } from "../../domain/errors.ts";
import { quotePaths } from "../../domain/wording.ts";
import { asInput, GitError } from "./git.ts";
import type { LocalRepository } from "./local-repository.ts";
import type { Mirror } from "./mirror.ts";
import { MODES } from "./tree-entries.ts";

/** Settings that decide which files count as changed, and that run nothing. */
const WORK_TREE_SETTINGS =
  "^core\\.(excludesfile|attributesfile|autocrlf|eol|filemode|symlinks|ignorecase|precomposeunicode|sparsecheckout(cone)?)$";

/** Runs git in the person's work tree, on the mirror's copy of their index. Paths are Latin-1, which keeps every byte. */
type Git = (args: string[], input?: string[] | Buffer, env?: NodeJS.ProcessEnv) => Promise<string>;

interface IndexEntry {
  /** As `ls-files -v` gives it: `S` for skip-worktree, lower case for assume-unchanged. */
  tag: string;
  mode: string;
  oid: string;
  isUnmerged: boolean;
  path: string;
}

const decoded = (path: string) => Buffer.from(path, "latin1").toString();
const pathsIn = (listing: string) => listing.split("\0").filter(Boolean);
const pathsOf = (entries: IndexEntry[]) => [...new Set(entries.map(({ path }) => path))];

/** Lends a git that works in the person's work tree with their settings, though it runs none of their filters. */
export async function inWorkTree<Result>(
  mirror: Mirror,
  source: LocalRepository,
  use: (git: Git, folder: string) => Promise<Result>,
): Promise<Result> {
  if (source.isBare)
    throw new UserError(`${source.folder} is a bare repository. Leave out --uncommitted, --staged and --fix.`);
  for (const name of ["info/exclude", "info/attributes"]) await copyIfPresent(source.commonFolder, mirror.folder, name);
  try {
    const [listing, cwd] = await Promise.all([
      source.git(["config", "-z", "--get-regexp", WORK_TREE_SETTINGS], [1]),
      source.git(["rev-parse", "--show-toplevel"]),
    ]);
    const settings = pathsIn(listing).flatMap((setting) => ["-c", setting.replace("\n", "=")]);
    const own = { GIT_WORK_TREE: cwd, HOME: process.env.HOME, XDG_CONFIG_HOME: process.env.XDG_CONFIG_HOME };
    const git: Git = async (args, paths = [], env = {}) => {
      const input = Array.isArray(paths) ? Buffer.from(asInput(paths, "\0"), "latin1") : paths;
      return (await mirror.bytes([...settings, ...args], { cwd, env: { ...own, ...env }, input })).toString("latin1");
    };
    return await use(git, cwd);
  } finally {
    // They would outrank the base's attributes, which say what is generated.
    await rm(join(mirror.folder, "info/attributes"), { force: true });
  }
}

/** Writes the tree of the index into the mirror, and with `withWorkTree` that of the work tree too. */
export function storeWorkTree(mirror: Mirror, source: LocalRepository, head: string, withWorkTree: boolean) {
  return inWorkTree(mirror, source, async (git, folder) => {
    const shared = (await readdir(source.gitFolder)).filter((name) => name.startsWith("sharedindex."));
    for (const name of [...shared, "info/sparse-checkout"]) await copyIfPresent(source.gitFolder, mirror.folder, name);
    const { indexFile } = source;
    await copyIfPresent(dirname(indexFile), mirror.folder, basename(indexFile), "index");
    if ((await source.git(["config", "--bool", "index.sparse"], [1])) === "true") await copyTrees(mirror, source, head);
    if (withWorkTree) return stage(mirror, source, git, folder);
    const index = await writeTree(git);
    return { index, workTree: null, notes: [] };
  }).catch((error) => {
    if (!(error instanceof GitError)) throw error;
    throw new UserError(`The uncommitted changes could not be read: ${error.reason} Commit them and try again.`);
  });
}

/** In the work tree: git saves the index here, and must see the files that changed in the second when it was made. */
const writeTree = async (git: Git) => (await git(["write-tree", "--missing-ok"])).trim();

async function stage(mirror: Mirror, source: LocalRepository, git: Git, folder: string) {
  const [entries, others, touched] = await Promise.all([
    readIndex(git),
    git(["ls-files", "-z", "--others", "--exclude-standard"]).then(pathsIn),
    git(["diff-files", "-z", "--name-only", "--ignore-submodules"]).then((listing) => new Set(pathsIn(listing))),
  ]);
  const files = entries.filter(({ mode }) => mode !== MODES.submodule);
  const submodules = pathsOf(entries.filter(({ mode }) => mode === MODES.submodule));
  const nested = others.filter((path) => path.endsWith("/"));
  const unmerged = pathsOf(entries.filter(({ isUnmerged }) => isUnmerged));
  const isOnDisk = ({ path }: IndexEntry) => existsSync(join(folder, decoded(path)));
  const unwatched = files.filter((entry) => /[Sa-z]/.test(entry.tag) && isOnDisk(entry));

  // Git keeps a file's CRLF line ends only if it can see that the staged version has them.
  const compared = [...files.filter(({ path }) => touched.has(path)), ...unwatched].map(({ oid }) => oid);
  await copyObjects(mirror, source, compared);
  const update = (paths: string[]) =>
    git(["update-index", "--remove", "--ignore-skip-worktree-entries", "-z", "--stdin"], paths);
  if (unmerged.length > 0) await update(unmerged);
  const index = await writeTree(git);
  // Submodules are staged apart: `git add` would run `git status` in each, and with it their filters.
  const pathspecs = [".", ...[...submodules, ...nested].map((path) => `:(exclude,literal)${path}`)];
  await git(["add", "--all", "--sparse", "--pathspec-from-file=-", "--pathspec-file-nul"], pathspecs);
  if (submodules.length > 0) await update(submodules);

  const notices: [string, string[]][] = [
    ["Left out, as git repositories of their own", nested],
    ["Edits left out, as git is told to assume or skip them", await editedAmong(mirror, git, unwatched)],
    ["Edits inside submodules left out", await editedSubmodules(source, git, folder, submodules)],
    ["Conflicts not yet marked as resolved, read as they are in the work tree", unmerged],
  ];
  const notes = notices.flatMap(([text, paths]) => (paths.length ? `${text}: ${quotePaths(paths.map(decoded))}.` : []));
  return { index, workTree: await writeTree(git), notes };
}

async function readIndex(git: Git): Promise<IndexEntry[]> {
  const rows = (await git(["ls-files", "--stage", "-v", "-z"])).matchAll(/(\S) (\d+) (\w+) (\d)\t([^\0]*)\0/g);
  return [...rows].map(([, tag = "", mode = "", oid = "", stage, path = ""]) => {
    return { tag, mode, oid, isUnmerged: stage !== "0", path };
  });
}

/** Compares the files with their entries in an index of their own, where no flag hides them. */
export async function editedAmong(
  mirror: Mirror,
  git: Git,
  entries: Pick<IndexEntry, "mode" | "oid" | "path">[],
): Promise<string[]> {
  if (entries.length === 0) return [];
  const rows = entries.map(({ mode, oid, path }) => `${mode} ${oid}\t${path}`);
  return mirror.withIndex(async (env) => {
    await git(["update-index", "-z", "--index-info"], rows, env);
    return pathsIn(await git(["ls-files", "-z", "--modified"], [], env));
  });
}

/** Reads each one's index under the mirror's configuration, so that none of its own filters runs. */
async function editedSubmodules(source: LocalRepository, git: Git, folder: string, paths: string[]) {
  const edited: string[] = [];
  for (const path of paths) {
    const workTree = join(folder, decoded(path));
    if (!lstatSync(workTree, { throwIfNoEntry: false })?.isDirectory()) continue;
    const gitFolder = await source.git(["rev-parse", "--resolve-git-dir", join(workTree, ".git")], [128]);
    if (gitFolder === "") continue;
    const env = { GIT_WORK_TREE: workTree, GIT_INDEX_FILE: join(gitFolder, "index") };
    if (await git(["-C", workTree, "ls-files", "--modified"], [], env).catch(() => "")) edited.push(path);
  }
  return edited;
}

/** A sparse index holds whole folders by their trees. Without those, their files would seem deleted. */
async function copyTrees(mirror: Mirror, source: LocalRepository, head: string): Promise<void> {
  const args = ["rev-list", "--objects", "--no-object-names", "--filter=blob:none", `${head}^{tree}`];
  await copyObjects(mirror, source, (await source.git(args)).split("\n"));
}

/** Copies those of the objects that the source holds. */
async function copyObjects(mirror: Mirror, source: LocalRepository, oids: string[]): Promise<void> {
  if (oids.length === 0) return;
  const env = { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(source.commonFolder, "objects")) };
  const found = await mirror.git(["cat-file", "--batch-check=%(objectname)"], { env, input: asInput(oids) });
  const input = `${found}\n`.replace(/^.* missing\n/gm, "");
  await mirror.git(["pack-objects", "--quiet", "--window=0", "objects/pack/pack"], { env, input });
}

export async function copyIfPresent(from: string, to: string, name: string, newName = name): Promise<void> {
  // The index's own time tells git which of its entries to trust.
  const options = { preserveTimestamps: true, dereference: true };
  if (existsSync(join(from, name))) await cp(join(from, name), join(to, newName), options);
}
