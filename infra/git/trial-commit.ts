import { UserError } from "../../domain/errors.ts";
import type { FixedHead } from "../../domain/evidence/experiment.ts";
import type { SuggestedEdit } from "../../domain/evidence/proof.ts";
import type { Withheld } from "../../domain/review/withheld.ts";
import { treeWithPatch } from "./fix-commit.ts";
import { listFiles } from "./list-files.ts";
import type { Mirror } from "./mirror.ts";
import { changedEntries, namesOf } from "./tree-entries.ts";

// Commits that exist only to be tested. No ref holds them, so the mirror's next tidying drops them.

const IDENTITY = ["-c", "user.name=Assay", "-c", "user.email=assay@assay.invalid"];

/** Git's own headers can copy any file or blob of the mirror, a withheld one too. Without them, a diff only edits in place. */
function asPlainDiff(diff: string): Buffer {
  const lines = diff.split("\n").map((line) => (/^([ +\\-]|@@|\r?$)/.test(line) ? line : "diff -u"));
  return Buffer.from(lines.join("\n").replace(/\n?$/, "\n"));
}

/**
 * Null if the diff does not apply, or touches a withheld file.
 * A model typed it, so its line counts and its prefixes are not relied on.
 */
export async function commitTypedPatch(
  mirror: Mirror,
  parent: string,
  diff: string,
  withheld?: Withheld,
): Promise<FixedHead | null> {
  const flags = ["--recount", "--unidiff-zero", /^(--- "?a|\+\+\+ "?b)\//m.test(diff) ? "-p1" : "-p0"];
  try {
    const tree = await treeWithPatch(mirror, parent, asPlainDiff(diff), flags);
    const fixed = await commitTree(mirror, parent, tree);
    return fixed.paths.some((path) => withheld?.matches(path)) ? null : fixed;
  } catch (error) {
    if (error instanceof UserError) return null;
    throw error;
  }
}

/** Replaces the lines as a forge's button would. Null if the commit has no such file. */
export async function commitSuggestion(mirror: Mirror, parent: string, edit: SuggestedEdit): Promise<FixedHead | null> {
  const { path, line, suggestion } = edit;
  const [, mode, oid] = /^(100\d+) blob (\w+)/.exec((await listFiles(mirror, parent, [path])).get(path) ?? "") ?? [];
  if (!mode || !oid) return null;
  // Latin-1 keeps every byte of the other lines.
  const lines = (await mirror.bytes(["cat-file", "blob", oid])).toString("latin1").split("\n");
  const start = (edit.startLine ?? line) - 1;
  const ending = lines[start]?.endsWith("\r") ? "\r" : "";
  const replacement = Buffer.from(suggestion).toString("latin1").split("\n");
  lines.splice(start, line - start, ...replacement.map((text) => text + ending));
  const input = Buffer.from(lines.join("\n"), "latin1");
  const blob = await mirror.git(["hash-object", "-w", "--no-filters", "--stdin"], { input });
  const tree = await mirror.withIndex(async (env) => {
    await mirror.git(["read-tree", parent], { env });
    await mirror.git(["update-index", "--cacheinfo", `${mode},${blob},${path}`], { env });
    return mirror.git(["write-tree"], { env });
  });
  return commitTree(mirror, parent, tree);
}

async function commitTree(mirror: Mirror, parent: string, tree: string): Promise<FixedHead> {
  return {
    commit: await mirror.git([...IDENTITY, "commit-tree", tree, "-p", parent, "-m", "Try a fix"]),
    paths: (await changedEntries(mirror, parent, tree)).flatMap(namesOf),
  };
}
