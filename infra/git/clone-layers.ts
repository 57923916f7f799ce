import { appendFile, utimes } from "node:fs/promises";
import { join } from "node:path";
import type { Withheld } from "../../domain/review/withheld.ts";
import type { CloneLayers } from "../jail/jail.ts";
import { checkout, cloneHistory } from "./checkout.ts";
import { GitError } from "./git.ts";
import { streamRows } from "./list-files.ts";
import type { Mirror } from "./mirror.ts";

/** A checkout is cached from this many files, and is reused while it differs from the base by at most that many. */
const MIN_FILES_TO_CACHE = 5000;
const MAX_DRIFT_FILES = 2000;

/** A file's owner and inode look different from inside a jail, which would make git read every file again. */
const TRUST_SIZE_AND_TIME = "[core]\n\tcheckStat = minimal\n";

/** The clone that `checkout` makes, in two layers. The lower holds the base, so no change's code is kept for another. */
export function cloneLayers(
  mirror: Mirror,
  head: string,
  branches: { base: string } & Record<string, string>,
  options: { large?: number; drift?: number; withheld?: Withheld } = {},
): CloneLayers {
  const { base } = branches;
  const { large = MIN_FILES_TO_CACHE, drift = MAX_DRIFT_FILES, withheld } = options;
  // The jail brings the files up to date, and could not leave a withheld one out.
  async function canUpdateFrom(commit: string): Promise<boolean> {
    if (!withheld) return true;
    for await (const paths of streamRows(mirror, ["diff-tree", "-r", "-z", "--name-only", commit, head], "\0"))
      if (paths.some(withheld.matches)) return false;
    return true;
  }
  return {
    source: mirror.folder,
    variant: withheld?.key,
    commit: base,
    isWorthKeeping: async () =>
      (await mirror.cached(["has files", base, String(large)], () =>
        printsLines(mirror, ["ls-tree", "-r", "--name-only", base], large),
      )) && canUpdateFrom(base),
    async canBuildOn(commit) {
      try {
        const isNear =
          commit === base || !(await printsLines(mirror, ["diff-tree", "-r", "--name-only", commit, base], drift + 1));
        return isNear && (await canUpdateFrom(commit));
      } catch (error) {
        // A mirror that was removed and fetched again may lack the commit.
        if (error instanceof GitError) return false;
        throw error;
      }
    },
    async writeLower(folder, signal) {
      await checkout(mirror, folder, base, {}, withheld, signal);
      // Git rereads each file that is as new as the index, in case it has changed since. These never do.
      const later = new Date(Date.now() + 1000);
      await utimes(join(folder, ".git", "index"), later, later);
    },
    async writeUpper(folder, lower) {
      await mirror.fillWithHealing(folder, () =>
        cloneHistory(mirror, { cwd: folder }, head, branches, withheld, lower),
      );
      await appendFile(join(folder, ".git", "config"), TRUST_SIZE_AND_TIME);
    },
  };
}

/** Stops git as soon as it has printed that many. */
async function printsLines(mirror: Mirror, args: string[], count: number): Promise<boolean> {
  let seen = 0;
  for await (const lines of streamRows(mirror, args, "\n")) {
    seen += lines.length;
    if (seen >= count) return true;
  }
  return false;
}
