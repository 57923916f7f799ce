import { realpath } from "node:fs/promises";
import { basename, dirname, join, relative, resolve } from "node:path";
import { UserError } from "../../domain/errors.ts";
import { isWithin } from "../system/files.ts";
import type { LocalRepository } from "./local-repository.ts";
import type { Mirror } from "./mirror.ts";
import { changedPaths } from "./tree-entries.ts";

interface Commits {
  mergeBase: string;
  head: string;
  /** Another version that is reviewed too. */
  staged?: string;
  workTree: string | null;
}

/**
 * The files that the given files, folders and git patterns name, each taken from the source's folder: those in the change,
 * and those whose edits in the work tree are not. One that names nothing is refused, since a slip must not lead to a pass.
 */
export async function selectPaths(mirror: Mirror, source: LocalRepository, commits: Commits, given: string[]) {
  const { mergeBase, head, staged, workTree } = commits;
  const root = await realPath(source.isBare ? source.folder : await source.git(["rev-parse", "--show-toplevel"]));
  const emptyTree = await mirror.git(["hash-object", "-t", "tree", "--stdin"], { input: "" });
  const [changed, edited] = [new Set<string>(), new Set<string>()];
  for (const text of given) {
    const path = resolve(source.folder, text);
    // A link means both itself and what it leads to.
    const meanings = text === "" ? [] : [await withRealFolder(path), await realPath(path)];
    const inside = meanings.filter((each) => isWithin(each, root)).map((each) => relative(root, each));
    async function differing(from: string, to: string | null | undefined): Promise<string[]> {
      if (!to || inside.length === 0) return [];
      return changedPaths(mirror, from, to, "--", ...inside.map((each) => `:(top)${each}`));
    }
    const [inHead, inStaged, inWorkTree] = await Promise.all([
      differing(mergeBase, head),
      differing(mergeBase, staged),
      differing(head, workTree),
    ]);
    if (inHead.length + inStaged.length + inWorkTree.length === 0 && (await differing(emptyTree, head)).length === 0)
      throw new UserError(`${JSON.stringify(text)} names no file that git knows in ${root}. Check the path.`);
    for (const each of [...inHead, ...inStaged]) changed.add(each);
    for (const each of inWorkTree) edited.add(each);
  }
  return { changed: [...changed], edited: [...edited] };
}

/** What does not exist has no real path, so that of the nearest folder above it is taken. */
const realPath = (path: string): Promise<string> => realpath(path).catch(() => withRealFolder(path));

const withRealFolder = async (path: string) => join(await realPath(dirname(path)), basename(path));
