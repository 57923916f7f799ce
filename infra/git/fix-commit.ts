import { damagesEncoding } from "../../domain/diff/text.ts";
import { UserError } from "../../domain/errors.ts";
import { binarySizesIn, type FileSize, oversizeMessage } from "../../domain/fix/patch-size.ts";
import { changedFiles } from "./changed-files.ts";
import { asInput, GitError } from "./git.ts";
import type { Mirror } from "./mirror.ts";
import { changedEntries, type FileVersion, isBlob, type TreeEntry } from "./tree-entries.ts";

/** A few bytes of a binary delta can ask for any amount of memory. */
const MEMORY_LIMIT = { GIT_ALLOC_LIMIT: "512m" };

/** The patch adds more than a fix may. */
export class OversizedPatchError extends UserError {}

/** The tree that a patch makes. One that adds too much is refused, if possible before git unpacks it. */
export async function treeWithPatch(
  mirror: Mirror,
  parent: string,
  patch: Buffer,
  flags: string[] = [],
): Promise<string> {
  refuseOversize(binarySizesIn(patch));
  const tree = await applyPatch(mirror, parent, patch, flags);
  refuseOversize(await growthOf(mirror, await changedEntries(mirror, parent, tree)));
  return tree;
}

function refuseOversize(files: FileSize[]): void {
  const refusal = oversizeMessage(files);
  if (refusal) throw new OversizedPatchError(refusal);
}

async function growthOf(mirror: Mirror, entries: TreeEntry[]): Promise<FileSize[]> {
  const oids = entries.flatMap(({ before, after }) => [before, after].filter(isBlob).map(({ oid }) => oid));
  const rows = (await mirror.git(["cat-file", "--batch-check=%(objectsize)"], { input: asInput(oids) })).split("\n");
  const sizes = new Map(oids.map((oid, index) => [oid, Number(rows[index]) || 0]));
  const sizeOf = (version: FileVersion | null) => (version && sizes.get(version.oid)) || 0;
  return entries.map(({ path, before, after }) => ({ path, bytes: sizeOf(after) - sizeOf(before) }));
}

/** Applies a patch to a private index, never to files, so nothing in it can run or reach outside the tree. */
function applyPatch(mirror: Mirror, parent: string, patch: Buffer, flags: string[]): Promise<string> {
  return mirror.withIndex(async (env) => {
    await mirror.git(["read-tree", parent], { env });
    try {
      const protections = ["-c", "core.protectHFS=true", "-c", "core.protectNTFS=true"];
      await mirror.git([...protections, "apply", "--cached", "--binary", "--whitespace=nowarn", ...flags], {
        env: { ...env, ...MEMORY_LIMIT },
        input: patch,
      });
      return await mirror.git(["write-tree"], { env });
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      throw new UserError("The agent's patch does not apply. Ask for the fix again.");
    }
  });
}

/** The tree without what these entries did to their paths. */
export function treeWithout(mirror: Mirror, tree: string, entries: TreeEntry[]): Promise<string> {
  const rows = entries.map(({ path, oldPath, before }) =>
    before && oldPath === null ? `${before.mode} ${before.oid}\t${path}` : `0 ${"0".repeat(tree.length)}\t${path}`,
  );
  return mirror.withIndex(async (env) => {
    await mirror.git(["read-tree", tree], { env });
    await mirror.git(["update-index", "-z", "--index-info"], { env, input: asInput(rows, "\0") });
    return mirror.git(["write-tree"], { env });
  });
}

/** The edited files whose encoding the tree damages. Most agents' editors write UTF-8 whatever they read. */
export async function damagedPaths(mirror: Mirror, from: string, to: string, entries: TreeEntry[]): Promise<string[]> {
  const paths: string[] = [];
  const isEdited = ({ before, after }: TreeEntry) => before !== null && after !== null;
  for await (const { entry, before, after } of changedFiles(mirror, { from, to, entries }, isEdited))
    if (!before.isCut && !after.isCut && damagesEncoding(before.bytes, after.bytes)) paths.push(entry.path);
  return paths;
}

/** The same arguments give the same commit on any worker, so a second attempt recognises the first one's push. */
export async function commitPatch(
  mirror: Mirror,
  fix: { parent: string; patch: Buffer; agent: string; message: string; time: Date },
): Promise<string> {
  const identity = {
    NAME: fix.agent,
    EMAIL: `${fix.agent.replace(/[^\w.-]/g, "-")}@assay.invalid`,
    DATE: `@${Math.floor(fix.time.getTime() / 1000)} +0000`,
  };
  const variables = ["AUTHOR", "COMMITTER"].flatMap((role) =>
    Object.entries(identity).map(([name, value]) => [`GIT_${role}_${name}`, value]),
  );
  return mirror.withHealing(async () => {
    const tree = await treeWithPatch(mirror, fix.parent, fix.patch);
    const options = { env: Object.fromEntries(variables), input: fix.message };
    const commit = await mirror.git(["commit-tree", tree, "-p", fix.parent], options);
    // Until it is pushed, only the mirror has it.
    await mirror.keep([commit]);
    return commit;
  });
}
