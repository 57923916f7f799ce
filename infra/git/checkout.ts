import { existsSync } from "node:fs";
import { copyFile, mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { LEFT_OUT_LIST } from "../../domain/jail-protocol.ts";
import type { Withheld } from "../../domain/review/withheld.ts";
import { asInput, GitError, type GitOptions, git, objectFormatOf } from "./git.ts";
import type { Mirror } from "./mirror.ts";
import { missingFiles } from "./missing-files.ts";
import { partitionObjects, writePlaceholders } from "./withheld-files.ts";

/** Outranks the change's own `.gitattributes`, which could otherwise blank its diffs or re-encode its files. */
const NEUTRAL_ATTRIBUTES = "* !diff -text !eol !filter -ident !working-tree-encoding\n";

/** Git starts more processes to write files only when there are many. */
const ON_ALL_CORES = ["-c", "checkout.workers=0", "-c", "checkout.thresholdForParallelism=1000"];

/** Where git runs, and what stops it. */
type InClone = { cwd: string } & Pick<GitOptions, "timeout">;

/**
 * Makes a clone of `head` with no remote, and one more branch for each of `branches`.
 * Only reachable objects are copied, and none is linked, so the clone's user can neither harm nor read the mirror.
 */
export async function checkout(
  mirror: Mirror,
  folder: string,
  head: string,
  branches: Record<string, string>,
  withheld?: Withheld,
  signal?: AbortSignal,
): Promise<void> {
  const clone = { cwd: folder, timeout: signal };
  async function fill(): Promise<void> {
    const leftOut = await cloneHistory(mirror, clone, head, branches, withheld);
    try {
      await writeFiles(clone, leftOut);
    } catch (error) {
      // A person's clone may lack files that the change does not touch.
      const missing = mirror.isBorrowed && !signal?.aborted ? await missingFiles(mirror, head) : [];
      if (missing.length === 0) throw error;
      await writeFiles(clone, [...leftOut, ...missing.map((path) => Buffer.from(path).toString("latin1"))]);
    }
  }
  // A git that the signal ended is no sign of a damaged mirror.
  await mirror.fillWithHealing(folder, () =>
    fill().catch((error) => (signal?.aborted ? undefined : Promise.reject(error))),
  );
  signal?.throwIfAborted();
}

/** The paths in `leftOut`, in Latin-1, are marked as in a sparse checkout, so that git does not take them for deleted. */
async function writeFiles(clone: InClone, leftOut: string[]): Promise<void> {
  if (leftOut.length === 0) return void (await git([...ON_ALL_CORES, "read-tree", "--reset", "-u", "HEAD"], clone));
  await git(["read-tree", "--reset", "HEAD"], clone);
  const input = Buffer.from(asInput(leftOut, "\0"), "latin1");
  await writeFile(join(clone.cwd, LEFT_OUT_LIST), input);
  await git(["update-index", "--skip-worktree", "-z", "--stdin"], { ...clone, input });
  await git([...ON_ALL_CORES, "checkout-index", "--all", "--force", "--index"], clone);
}

/** Writes only the files that were added or changed between the two commits, and no `.git`. */
export function checkoutChanged(mirror: Mirror, folder: string, from: string, head: string): Promise<void> {
  return mirror.fillWithHealing(folder, async () => {
    const [changes] = await Promise.all([
      mirror.bytes(["diff-tree", "-r", "-z", "--no-abbrev", "--diff-filter=d", from, head]),
      initialize(folder, head),
    ]);
    // Latin-1 keeps every byte of a name that is not UTF-8.
    const rows = changes.toString("latin1").replace(/:\d+ (\d+) \w+ (\w+) \w\0([^\0]*\0)/g, "$1 $2\t$3");
    await git(["update-index", "-z", "--index-info"], { cwd: folder, input: Buffer.from(rows, "latin1") });
    await git(["checkout-index", "--all"], { cwd: folder, env: objectsOf(mirror) });
    await rm(join(folder, ".git"), { recursive: true });
  });
}

/** A clone's `.git` without an index, less the objects that `lower` has. Returns the head's withheld paths, in Latin-1. */
export async function cloneHistory(
  mirror: Mirror,
  clone: InClone,
  head: string,
  branches: Record<string, string>,
  withheld?: Withheld,
  lower?: { folder: string; commit: string },
): Promise<string[]> {
  const folder = clone.cwd;
  const gitFolder = join(folder, ".git");
  await initialize(folder, head);
  const shallow = join(mirror.folder, "shallow");
  if (existsSync(shallow)) await copyFile(shallow, join(gitFolder, "shallow"));
  const refs = Object.entries({ ...branches, change: head });
  await Promise.all(refs.map(([name, sha]) => writeFile(join(gitFolder, "refs", "heads", name), `${sha}\n`)));

  const tips = [head, ...Object.values(branches)];
  if (!withheld) {
    await copyReachable(mirror, clone, [...tips, ...(lower ? [`^${lower.commit}`] : [])]);
    return [];
  }
  const partition = await partitionObjects(mirror, tips, withheld.matches, lower);
  await pack(mirror, clone, partition.kept);
  await writePlaceholders(folder, head, partition);
  return partition.files.map(({ path }) => path);
}

async function initialize(folder: string, head: string): Promise<void> {
  const format = `--object-format=${objectFormatOf(head)}`;
  await git(["init", "--quiet", "--template=", "--initial-branch=change", format, folder]);
  await mkdir(join(folder, ".git", "info"));
  await writeFile(join(folder, ".git", "info", "attributes"), NEUTRAL_ATTRIBUTES);
}

function objectsOf(mirror: Mirror): NodeJS.ProcessEnv {
  return { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(mirror.folder, "objects")) };
}

async function pack(mirror: Mirror, clone: InClone, input: string | Buffer, ...flags: string[]): Promise<void> {
  const args = ["pack-objects", "--quiet", "--delta-base-offset", "--window=0", ...flags, ".git/objects/pack/pack"];
  await git(args, { ...clone, input, env: objectsOf(mirror) });
}

async function copyReachable(mirror: Mirror, clone: InClone, revisions: string[]): Promise<void> {
  try {
    await pack(mirror, clone, asInput(revisions), "--revs", "--missing=allow-any");
  } catch (error) {
    if (!(error instanceof GitError && error.stderr.includes("bad tree object"))) throw error;
    // A treeless clone lacks old trees, which only rev-list can step over.
    const walk = ["rev-list", "--objects", "--no-object-names", "--missing=allow-any", ...revisions];
    await pack(mirror, clone, await mirror.bytes(walk));
  }
}
