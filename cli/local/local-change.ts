import { resolve } from "node:path";
import { UserError } from "../../domain/errors.ts";
import type { ReviewMemory } from "../../domain/review/memory.ts";
import { quotePaths } from "../../domain/wording.ts";
import type { LocalPull } from "../../infra/db/local-review.ts";
import { emptyCommit } from "../../infra/git/borrow-local.ts";
import { chooseBase, findDefaultBase } from "../../infra/git/local-base.ts";
import { LocalRepository } from "../../infra/git/local-repository.ts";
import type { LocalRun } from "./local-run.ts";
import type { ChangeOptions } from "./options.ts";

const NO_COMMITS = { title: "Uncommitted changes", body: "" };
const NOTHING_STAGED = 'Nothing is staged. Run "git add", or review the work tree with --uncommitted.';

type Ends = Pick<LocalChange, "pull" | "rulesFrom" | "notes" | "emptyNote">;

export interface LocalChange extends Pick<ChangeOptions, "paths" | "localRules" | "fix"> {
  source: LocalRepository;
  pull: LocalPull;
  uncommitted: boolean;
  onlyStaged?: boolean;
  /** The branch whose rules apply, if that is not the base. */
  rulesFrom?: { ref: string; sha: string };
  /** What the person should know about the base and the head. */
  notes: string[];
  /** What to tell them as well if the change turns out to be empty. */
  emptyNote: string;
  /** An earlier review of the same change, to build on. */
  memory?: ReviewMemory;
  forge?: LocalRun["forge"];
}

/** Checks the path and the refs before any service starts. */
export async function localChange(path: string, options: ChangeOptions): Promise<LocalChange> {
  const { uncommitted = false, staged: onlyStaged = false, paths, localRules, fix } = options;
  if (uncommitted && onlyStaged)
    throw new UserError("--uncommitted reviews what is staged and more. Leave out it or --staged.");
  const source = await LocalRepository.open(resolve(path));
  const unmerged = onlyStaged ? await source.listUnmerged() : [];
  if (unmerged.length > 0)
    throw new UserError(`${quotePaths(unmerged)}: a conflict is not marked as resolved. Resolve it and run "git add".`);
  return { source, uncommitted, onlyStaged, paths, localRules, fix, ...(await endsOf(source, options)) };
}

async function endsOf(source: LocalRepository, options: ChangeOptions): Promise<Ends> {
  const { head: headRef = "HEAD", staged, fix } = options;
  const uncommitted = options.uncommitted || staged;
  const checkedOut = uncommitted || fix ? await source.findCommit("HEAD") : undefined;
  if (uncommitted && checkedOut === null && headRef === "HEAD" && options.base === undefined)
    return firstChange(source, staged ? NOTHING_STAGED : "The work tree has no files.");
  const head = { ref: headRef, sha: await source.getCommit(headRef, "--head") };
  if (checkedOut !== undefined && head.sha !== checkedOut) {
    const use = uncommitted ? `${staged ? "--staged" : "--uncommitted"} reviews` : "--fix edits";
    throw new UserError(`${use} the work tree, which is not at --head. Leave one of them out.`);
  }
  if (staged && options.base === undefined) {
    const pull = { ...NO_COMMITS, headRef, headSha: head.sha, baseRef: "HEAD", baseSha: head.sha };
    // With no default branch, the rules are those of HEAD.
    const rulesFrom = await findDefaultBase(source, head);
    return { pull, rulesFrom, notes: [], emptyNote: NOTHING_STAGED };
  }
  const base = await chooseBase(source, head, options.base);
  const mergeBase = await source.findMergeBase([base.sha, head.sha]);
  if (!mergeBase) {
    throw new UserError(
      source.isShallow
        ? `This shallow clone has no merge base for ${base.ref} and ${head.ref}. Run "git fetch --unshallow" and try again.`
        : `${base.ref} and ${head.ref} share no history, so there is no merge base. Choose another --base.`,
    );
  }

  const isEmpty = mergeBase === head.sha && !uncommitted;
  const notes = [...base.notes];
  const guess = `No --base was given, so ${base.ref} was taken for it`;
  if (base.isDoubtful) {
    const advice = "Name the branch that the change is for with --base, after fetching it if this clone lacks it.";
    if (isEmpty) throw new UserError(`${guess}, and that holds every commit of ${head.ref}. ${advice}`);
    notes.push(`${guess}. The commits that it already holds were not reviewed. ${advice}`);
  }
  if (headRef === "HEAD" && source.isRebasing()) {
    const advice = "Finish it, or name the branch with --head.";
    if (isEmpty) throw new UserError(`A rebase is in progress, and has applied no commit yet. ${advice}`);
    notes.push(`A rebase is in progress, and the commits that it has still to apply were not reviewed. ${advice}`);
  }
  const emptyNote = [
    options.base === undefined
      ? `${guess}, and there is no change against it. Name another with --base.`
      : `There is no change against ${base.ref}.`,
    ...(uncommitted ? [] : ["To review the work tree, add --uncommitted."]),
  ].join(" ");
  const ends = { headRef, headSha: head.sha, baseRef: base.ref, baseSha: base.sha };
  return { pull: { ...(await describe(source, mergeBase, head.sha)), ...ends }, notes, emptyNote };
}

/** On a branch with no commit yet, every file is new. */
async function firstChange(source: LocalRepository, emptyNote: string): Promise<Ends> {
  const sha = await emptyCommit((args, input) => source.git(args, [], input));
  const pull = { ...NO_COMMITS, headRef: "HEAD", headSha: sha, baseRef: "an empty tree", baseSha: sha };
  const notes = ["This branch has no commit yet, so every file is new and no rules apply."];
  return { pull, notes, emptyNote };
}

/** The commits' messages stand in for a description. */
async function describe(source: LocalRepository, from: string, to: string) {
  const log = ["log", "--no-show-signature", "--encoding=UTF-8", "--max-count=20", "--format=%B"];
  const [title, ...body] = (await source.git([...log, `${from}..${to}`, "--"])).trim().split(/\r\n?|\n/);
  return title ? { title, body: body.join("\n").trim() } : NO_COMMITS;
}
