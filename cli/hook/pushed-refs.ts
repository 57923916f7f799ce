import { UserError } from "../../domain/errors.ts";
import { asInput } from "../../infra/git/git.ts";
import { chooseBase, findDefaultBase } from "../../infra/git/local-base.ts";
import type { Branch, LocalRepository } from "../../infra/git/local-repository.ts";

/** A line of git's input. The local ref is as it was typed, so it may hold spaces. */
const LINE = /^(.+) ([\da-f]{40,64}) (\S+) ([\da-f]{40,64})$/;

interface Update {
  localRef: string;
  localSha: string;
  ref: string;
  remoteSha: string;
}

/** A ref that brings commits which the remote lacks. */
export interface PushedRef {
  /** On the remote, such as `refs/heads/main`. */
  ref: string;
  head: string;
  commits: string[];
  /** The commits of the remote that the new ones build on: none for a new history, and several after a merge. */
  builtOn: string[];
  /** Where the rules come from, if not from what the push builds on. */
  base: { ref: string; sha: string } | null;
}

export function parseUpdates(input: string): Update[] {
  return input
    .split(/\r?\n/)
    .filter(Boolean)
    .map((line) => {
      const [, localRef, localSha = "", ref = "", remoteSha = ""] = LINE.exec(line) ?? [];
      if (localRef) return { localRef, localSha, ref, remoteSha };
      throw new UserError(`Standard input is not what git gives a pre-push hook. Use "git push", or "assay review".`);
    });
}

/** Yields what needs a review. A ref that builds on another of the same push comes after it, with only its own commits. */
export async function* pushedRefs(
  source: LocalRepository,
  remote: string,
  updates: Update[],
  givenBase: string | undefined,
): AsyncGenerator<PushedRef> {
  const commits = await commitsOf(
    source,
    updates.flatMap(({ localSha, remoteSha }) => [localSha, remoteSha]),
  );
  const tracked = await trackedBranches(source, remote);
  // What git has just heard from the remote outranks the last fetch, unless it is a commit that this clone lacks.
  const heard = updates.filter(({ remoteSha }) => commits.has(remoteSha) || /^0+$/.test(remoteSha));
  const outdated = tracked.filter(({ name }) => heard.some(({ ref }) => ref === `refs/heads/${name}`));
  const isCurrent = (branch: Branch) => branch.remote !== null && !branch.target && !outdated.includes(branch);
  const known = [
    ...tracked.filter(isCurrent).map(({ sha }) => sha),
    ...updates.flatMap(({ remoteSha }) => commits.get(remoteSha) ?? []),
  ];
  const revList = async (flags: string[], heads: string[], others: string[]) => {
    const input = asInput([...heads, ...others.map((sha) => `^${sha}`)]);
    return (await source.git(["rev-list", ...flags, "--stdin"], [], input)).split("\n").filter(Boolean);
  };
  // A deletion and a tag of a file have no commit, and the commits of notes hold no code.
  const pushed = updates.flatMap((update) => {
    const head = commits.get(update.localSha);
    return head && !update.ref.startsWith("refs/notes/") ? { ...update, head } : [];
  });
  if (pushed.length === 0) return;
  const heads = pushed.map(({ head }) => head);
  for (const head of await revList(["--topo-order", "--reverse"], heads, known)) {
    const update = pushed.find((each) => each.head === head);
    if (!update) continue;
    const base = await findBase(source, { ref: update.localRef, sha: head }, givenBase);
    const published = source.branches.filter((branch) => branch.sha === base?.sha && isCurrent(branch));
    const lines = await revList(["--boundary"], [head], [...known, ...published.map(({ sha }) => sha)]);
    const edge = lines.filter((line) => line.startsWith("-")).map((line) => line.slice(1));
    if (lines.length === 0) continue;
    const builtOn = edge.length < 2 ? edge : (await source.git(["merge-base", "--independent", ...edge])).split("\n");
    const added = lines.filter((line) => !line.startsWith("-"));
    yield { ref: update.ref, head, commits: added, builtOn: builtOn.sort(), base };
    known.push(head);
  }
}

/** The commit that each id leads to, where this clone has one. */
async function commitsOf(source: LocalRepository, shas: string[]): Promise<Map<string, string>> {
  const input = asInput(shas.map((sha) => `${sha}^{commit} ${sha}`));
  const rows = await source.git(["cat-file", "--batch-check=%(objectname) %(rest)"], [], input);
  return new Map([...rows.matchAll(/^([\da-f]+) ([\da-f]+)$/gm)].map(([, commit = "", sha = ""]) => [sha, commit]));
}

/** The remote's branches as they were last seen. It may be given by its address. */
async function trackedBranches(source: LocalRepository, remote: string): Promise<Branch[]> {
  const settings = await source.git(["config", "--get-regexp", "^remote\\..*\\.(push)?url$"], [1]);
  const urls = [...settings.matchAll(/^remote\.(\S+)\.\w+ (.*)$/gm)];
  const names = [remote, ...urls.filter(([, , url]) => url === remote).map(([, name]) => name)];
  return source.branches.filter(({ fullName }) => names.some((name) => fullName.startsWith(`refs/remotes/${name}/`)));
}

/** The base that `assay review` would take. A local one that holds the head is no base: the push would set its own rules. */
async function findBase(source: LocalRepository, head: { ref: string; sha: string }, given: string | undefined) {
  const base = await (given === undefined ? findDefaultBase(source, head) : chooseBase(source, head, given));
  if (!base) return null;
  const isRemote = source.branches.some(({ remote, sha }) => remote !== null && sha === base.sha);
  return isRemote || !(await source.isAncestor(head.sha, base.sha)) ? base : null;
}
