import type { Mirror } from "./mirror.ts";

/**
 * The last commit of a branch that `base` has merged, given an earlier one. It is the second parent of the merge commit
 * that brought `known` in. Null after a fast-forward, which leaves no trace of where the branch ended.
 */
export async function findMergedHead(mirror: Mirror, known: string, base: string): Promise<string | null> {
  const listing = await mirror.git(["rev-list", "--ancestry-path", "--topo-order", "--parents", `${known}..${base}`]);
  const commits = listing.split("\n").map((line) => line.split(" "));
  const holders = new Set([known, ...commits.map(([sha]) => sha)]);
  const merge = commits.findLast(([, first]) => first !== undefined && !holders.has(first));
  return merge?.slice(2).find((parent) => holders.has(parent)) ?? null;
}
