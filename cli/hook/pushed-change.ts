import { tmpdir } from "node:os";
import { join } from "node:path";
import { lineOn } from "../../domain/findings/anchor.ts";
import type { Finding } from "../../domain/findings/types.ts";
import { shortSha } from "../../domain/wording.ts";
import { shareObjects, undatedCommit } from "../../infra/git/borrow-local.ts";
import { GitError, git, objectFormatOf } from "../../infra/git/git.ts";
import type { LocalRepository } from "../../infra/git/local-repository.ts";
import { Mirror } from "../../infra/git/mirror.ts";
import { fingerprint } from "../../infra/git/read-change.ts";
import { changedEntries } from "../../infra/git/tree-entries.ts";
import { withTemporaryFolder } from "../../infra/system/files.ts";
import { type LocalChange, localChange } from "../local/local-change.ts";
import type { Push } from "./memory.ts";
import type { PushedRef } from "./pushed-refs.ts";

const MAX_SEARCHED_BYTES = 4_000_000;

export interface PushedChange {
  change: LocalChange;
  /** Where the diff starts. */
  start: string;
  /** Null if the commit is gone. */
  filesSince(commit: string): Promise<Push["files"] | null>;
  /** How often a finding's line of code is in its file, at either end of the diff. */
  copiesOfLine(finding: Finding): Promise<{ before: number; after: number }>;
}

/**
 * A review reads the diff from a merge base under the rules of a base. A push starts where the remote is, but must obey
 * the default branch. So commits that join the two are made in a temporary repository, which borrows the clone's objects.
 */
export function withPushedChange<T>(
  source: LocalRepository,
  pushed: PushedRef,
  use: (change: PushedChange) => Promise<T>,
): Promise<T> {
  const work = async (folder: string) => {
    const scratch = await borrow(source, folder, pushed.head);
    const { start, notes } = await startOf(scratch, pushed.builtOn);
    const head = start === pushed.builtOn[0] ? pushed.head : await commit(scratch, pushed.head, [pushed.head, start]);
    const base = pushed.base ? await commit(scratch, pushed.base.sha, [start]) : start;
    const change = await localChange(folder, { base, head });
    const headRef = pushed.ref.replace(/^refs\/(heads|tags)\//, "");
    const pull = { ...change.pull, headRef, baseRef: nameOfStart(pushed.builtOn) };
    return use({
      change: { ...change, pull, notes },
      start,
      async filesSince(from) {
        if (!(await change.source.findCommit(from))) return null;
        return (await changedEntries(scratch, from, head)).map((entry) => [entry.path, fingerprint(entry)]);
      },
      async copiesOfLine({ path, side, line, excerpt }) {
        const code = excerpt.find((each) => side === "RIGHT" && lineOn(side, each) === line)?.text.trim();
        const countIn = async (sha: string) => {
          const args = ["cat-file", "blob", `${sha}:${path}`];
          const file = await scratch.bytesUpTo(MAX_SEARCHED_BYTES, args, { okCodes: [128] });
          return `${file ?? ""}`.split("\n").filter((text) => text.trim() === code).length;
        };
        return code ? { before: await countIn(start), after: await countIn(head) } : { before: 0, after: 0 };
      },
    });
  };
  return withTemporaryFolder(tmpdir(), work, "assay-push-");
}

const nameOfStart = (builtOn: string[]) => builtOn.map(shortSha).join(" merged with ") || "an empty tree";

async function borrow(source: LocalRepository, folder: string, sha: string): Promise<Mirror> {
  await git(["init", "--quiet", "--template=", `--object-format=${objectFormatOf(sha)}`, folder]);
  const scratch = new Mirror(join(folder, ".git"));
  await shareObjects(scratch, source);
  // Only named, for the advice on what to fetch when a partial clone lacks a file.
  for (const name of (await source.git(["remote"])).split("\n").filter(Boolean))
    await scratch.git(["config", `remote.${name}.url`, "none"]);
  return scratch;
}

/** After a merge, it is git's own merge of what the remote has, so that only the person's work and resolutions differ. */
async function startOf(scratch: Mirror, [first, ...others]: string[]): Promise<{ start: string; notes: string[] }> {
  if (!first) return { start: await commit(scratch, await scratch.git(["mktree"]), []), notes: [] };
  let start = first;
  try {
    for (const other of others) {
      const merge = ["merge-tree", "--write-tree", "--allow-unrelated-histories", start, other];
      const [tree = ""] = (await scratch.git(merge, { okCodes: [1] })).split("\n");
      start = await commit(scratch, tree, [start, other]);
    }
    return { start, notes: [] };
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    const note = "The merge could not be repeated, which takes git 2.38 or newer, so merged work is reviewed as well.";
    return { start: first, notes: [note] };
  }
}

/** A commit with the files of `like`. */
async function commit(scratch: Mirror, like: string, parents: string[]): Promise<string> {
  const tree = await scratch.git(["rev-parse", "--verify", `${like}^{tree}`]);
  return scratch.git(["hash-object", "-t", "commit", "-w", "--stdin"], { input: undatedCommit(tree, parents) });
}
