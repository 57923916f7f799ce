import { chmodSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../domain/errors.ts";
import { quotePaths } from "../../domain/wording.ts";
import { GitError } from "./git.ts";
import type { LocalRepository } from "./local-repository.ts";
import type { Mirror } from "./mirror.ts";
import { changedEntries, MODES, namesOf } from "./tree-entries.ts";
import { editedAmong, inWorkTree } from "./work-tree.ts";

/**
 * Makes in the person's files the edits between two commits, and returns their paths. It writes nothing unless every
 * one of those files is still as `from` has it. The index, the refs and the objects are left alone.
 */
export async function patchWorkTree(mirror: Mirror, source: LocalRepository, from: string, to: string) {
  const entries = await changedEntries(mirror, from, to);
  const paths = entries.flatMap(namesOf);
  if (entries.some(({ before, after }) => [before?.mode, after?.mode].includes(MODES.submodule)))
    throw new UserError("It changes a submodule.");
  const patch = await mirror.bytes(["diff-tree", "-r", "--patch", "--binary", "--no-textconv", from, to]);
  await inWorkTree(mirror, source, async (git, folder) => {
    const statOf = (path: string) => lstatSync(join(folder, path), { throwIfNoEntry: false });
    const expected = entries.flatMap(({ path, oldPath, before }) =>
      before ? { ...before, path: oldPath ?? path } : [],
    );
    const edited = await editedAmong(
      mirror,
      git,
      expected.map((file) => ({ ...file, path: encoded(file.path) })),
    );
    const changed = expected.filter(({ path }) => edited.includes(encoded(path))).map(({ path }) => path);
    if (changed.length > 0) throw new UserError(`${quotePaths(changed)} changed after the review began.`);

    // Git makes each file anew, which would open a private one to others.
    const kept = entries.filter(({ before, after }) => before?.mode === after?.mode && after?.mode !== MODES.symlink);
    const modes = kept.map(({ path, oldPath }) => ({ path, mode: statOf(oldPath ?? path)?.mode }));
    // It refuses to replace a file that the patch creates, and to write through a link.
    await git(["apply", "--whitespace=nowarn"], patch).catch((error) => {
      throw error instanceof GitError ? new UserError(`Git refused it: ${error.reason}.`) : error;
    });
    for (const { path, mode } of modes) if (mode !== undefined) chmodSync(join(folder, path), mode);
  });
  return paths;
}

const encoded = (path: string) => Buffer.from(path).toString("latin1");
