import { UserError } from "../../domain/errors.ts";
import { steeringMatcher } from "../../domain/guidance/steering.ts";
import { configuresReview } from "../../domain/review/withheld.ts";
import { quotePaths } from "../../domain/wording.ts";
import { commitFiles } from "./commit-files.ts";
import { asInput } from "./git.ts";
import type { Mirror } from "./mirror.ts";
import { readConfigFile } from "./read-guidance.ts";
import { changedEntries, namesOf } from "./tree-entries.ts";

/** The base's tree, with the rules, guidance and configuration that `local` has changed since it left the base. */
export async function treeWithLocalRules(mirror: Mirror, base: { ref: string; sha: string }, local: string) {
  const file = await readConfigFile(mirror, local);
  if ("problem" in file) throw new UserError(`--local-rules: ${file.problem.replace(" on the base branch", "")}`);
  const steers = steeringMatcher(commitFiles(mirror, local), file.config);
  const mergeBase = (await mirror.findMergeBase(base.sha, local)) ?? base.sha;
  const rows = new Map<string, string>();
  for (const { path, oldPath, after } of await changedEntries(mirror, mergeBase, local)) {
    for (const [name, version] of [[oldPath, null] as const, [path, after] as const]) {
      if (name === null || !(configuresReview(name) || (await steers(name)))) continue;
      rows.set(name, version ? `${version.mode} ${version.oid}\t${name}` : `0 ${"0".repeat(local.length)}\t${name}`);
    }
  }
  const paths = [...rows.keys()];
  // An older copy would undo what the base has gained, such as an exclusion that withholds a file.
  const stale = paths.length > 0 ? (await changedEntries(mirror, mergeBase, base.sha, paths)).flatMap(namesOf) : [];
  if (stale.length > 0)
    throw new UserError(
      `--local-rules: ${base.ref} has changed ${quotePaths(stale)} too. Merge it or rebase on it first.`,
    );
  const tree = await mirror.withIndex(async (env) => {
    await mirror.git(["read-tree", base.sha], { env });
    await mirror.git(["update-index", "-z", "--index-info"], { env, input: asInput([...rows.values()], "\0") });
    return mirror.git(["write-tree", "--missing-ok"], { env });
  });
  return { tree, paths };
}
