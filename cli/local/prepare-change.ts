import { randomUUID, type UUID } from "node:crypto";
import { UserError } from "../../domain/errors.ts";
import { quotePaths } from "../../domain/wording.ts";
import { type BorrowedChange, borrowLocal, commitLocally } from "../../infra/git/borrow-local.ts";
import { type Mirror, mirrorOf } from "../../infra/git/mirror.ts";
import { checkFilesPresent } from "../../infra/git/missing-files.ts";
import { selectPaths } from "../../infra/git/select-paths.ts";
import { changedEntries, namesOf } from "../../infra/git/tree-entries.ts";
import type { LocalChange } from "./local-change.ts";

/** A change whose commits are in a mirror of ours. */
export interface PreparedChange extends LocalChange, Pick<BorrowedChange, "head" | "staged" | "stagedPaths"> {
  /** Of the repository that its runs share. */
  id: UUID;
  dataFolder: string;
  mirror: Mirror;
  /** The base, or a commit on top of it that holds other rules. */
  rulesSha: string;
  /** The changed files that `paths` name. */
  selected?: string[];
  isEmpty: boolean;
}

/** All that git alone can find out or refuse. It starts no server and spends nothing. */
export async function prepareChange(change: LocalChange, dataFolder: string): Promise<PreparedChange> {
  const { source, pull, paths = [], localRules, fix } = change;
  const id = randomUUID();
  const mirror = mirrorOf(dataFolder, id);
  const needsWorkTree = fix || (!source.isBare && (localRules || (paths.length > 0 && pull.headRef === "HEAD")));
  const borrowed = await borrowLocal(mirror, source, {
    ...change,
    base: pull.baseSha,
    head: pull.headSha,
    needsWorkTree,
  });
  const { head, staged, workTree } = borrowed;
  const mergeBase = (await mirror.findMergeBase(pull.baseSha, head)) ?? pull.baseSha;
  if (fix) await refuseDirtyTree(mirror, borrowed, change);
  const rules = await rulesOf(mirror, change, borrowed);
  const notes = [...change.notes, ...borrowed.notes, ...rules.notes];
  const prepared = { ...change, ...borrowed, id, dataFolder, mirror, rulesSha: rules.sha, notes };
  if (paths.length === 0) {
    const commits = [mergeBase, head, ...(staged ? [staged.head] : [])];
    const trees = await mirror.git(["rev-parse", ...commits.map((sha) => `${sha}^{tree}`)]);
    return { ...prepared, isEmpty: new Set(trees.split("\n")).size === 1 };
  }

  const { changed, edited } = await selectPaths(
    mirror,
    source,
    { mergeBase, head, staged: staged?.head, workTree },
    paths,
  );
  if (edited.length > 0) {
    const advice = change.onlyStaged ? 'Run "git add"' : "Add --uncommitted";
    const unread = `The work tree's changes to ${quotePaths(edited)} are no part of this review. ${advice} to include them.`;
    if (changed.length === 0) throw new UserError(unread);
    notes.push(unread);
  }
  const emptyNote = `There is no change in ${quotePaths(paths)} against ${pull.baseRef}.`;
  return { ...prepared, selected: changed, isEmpty: changed.length === 0, emptyNote };
}

/** A run takes its rules from its base. So other rules go into a commit on top of that, which leaves the change as it is. */
async function rulesOf(mirror: Mirror, change: LocalChange, { head, workTree }: BorrowedChange) {
  const { source, pull, rulesFrom = { ref: pull.baseRef, sha: pull.baseSha } } = change;
  let tree = `${rulesFrom.sha}^{tree}`;
  const notes: string[] = [];
  if (change.localRules) {
    const { treeWithLocalRules } = await import("../../infra/git/local-rules.ts");
    const local = await treeWithLocalRules(mirror, rulesFrom, workTree ?? head);
    tree = local.tree;
    notes.push(
      local.paths.length > 0
        ? `Using the local ${quotePaths(local.paths)}. Other reviews use what is on ${rulesFrom.ref}.`
        : `--local-rules changes nothing: the rules and the configuration are those of ${rulesFrom.ref}.`,
    );
  } else if (rulesFrom.sha === pull.baseSha) return { sha: pull.baseSha, notes };
  const sha = await commitLocally(mirror, tree, [pull.baseSha], "Rules");
  await checkFilesPresent(mirror, source, { base: sha, head });
  await mirror.keep([sha]);
  return { sha, notes };
}

/** A fix is made for the files as they were reviewed, so the work tree must hold those. New files beside them do no harm. */
async function refuseDirtyTree(mirror: Mirror, { head, staged, workTree }: BorrowedChange, change: LocalChange) {
  if (staged) {
    throw new UserError(
      `What is staged differs from the work tree in ${quotePaths(staged.paths)}, and --fix can mend only one. Run "git add" first.`,
    );
  }
  const edited = (await changedEntries(mirror, head, workTree ?? head)).filter(({ before }) => before);
  if (edited.length === 0) return;
  const advice = change.onlyStaged ? "Stage or stash them" : "Commit or stash them, or add --uncommitted";
  throw new UserError(
    `--fix edits the work tree, which has changes that this review would not read: ${quotePaths(edited.flatMap(namesOf))}. ${advice}.`,
  );
}
