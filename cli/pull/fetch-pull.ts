import { join } from "node:path";
import { UserError } from "../../domain/errors.ts";
import type { ForgePull, TokenForge } from "../../infra/forges/types.ts";
import { Mirror } from "../../infra/git/mirror.ts";
import { changedEntries } from "../../infra/git/tree-entries.ts";

/** Fetches the pull request into a new bare repository in `parent`. */
export async function fetchPull(parent: string, forge: TokenForge, { headSha, baseSha, baseRef }: ForgePull) {
  const mirror = new Mirror(join(parent, "repository.git"));
  // A forge serves a fork's head from the base repository too.
  await mirror.ensureCommits([headSha, baseSha], () => forge.remote("read"));
  const mergeBase = await mirror.findMergeBase(baseSha, headSha);
  if (!mergeBase)
    throw new UserError(`The pull request shares no history with ${baseRef}. Rebase it, or change its base.`);
  const entries = await changedEntries(mirror, mergeBase, headSha);
  const oldPaths = new Map(entries.flatMap(({ path, oldPath }) => (oldPath ? [[path, oldPath] as const] : [])));
  return { folder: mirror.folder, oldPaths };
}
