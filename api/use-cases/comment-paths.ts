import { forgeOf } from "../../app/pulls/forge-of.ts";
import { goneError } from "../../app/pulls/read-head.ts";
import type { Services } from "../../app/services.ts";
import { invalid } from "../../domain/errors.ts";
import { getAudit } from "../../infra/db/audits.ts";
import { listTaskRuns } from "../../infra/db/runs.ts";
import type { Run } from "../../infra/db/schema/tasks.ts";
import { listFiles } from "../../infra/git/list-files.ts";
import { type Mirror, mirrorOf } from "../../infra/git/mirror.ts";
import { isGone } from "../../infra/git/mirror-health.ts";
import { changedPaths, namesOf } from "../../infra/git/tree-entries.ts";
import type { TaskAccess } from "../access.ts";
import { previewOf } from "./patches.ts";

/** How many of a task's latest runs have their patches searched. */
const MAX_PATCHES = 5;

export async function mirrorWith(services: Services, { repository }: TaskAccess, ...shas: [string, ...string[]]) {
  const mirror = mirrorOf(services.config.home, repository.id);
  await mirror
    .ensureCommits(shas, async () => (await forgeOf(services, repository)).remote("read"))
    .catch((error) => Promise.reject(isGone(error) ? goneError(shas[0]) : error));
  return mirror;
}

/**
 * Refuses a path that is no file of the run, by default the task's latest. A share must not tell which other files the
 * repository has, so its holder may name only those that the task is about.
 */
export async function checkCommentPath(services: Services, access: TaskAccess, path: string, shown?: Run) {
  const runs = shown ? [shown] : (await listTaskRuns(services.db, access.task.id)).toReversed().slice(0, MAX_PATCHES);
  for (const { id, fix } of runs)
    if (fix && (await previewOf(services.db, id))?.files.flatMap(namesOf).includes(path)) return;
  const [run] = runs;
  if (run && (await isFileOf(services, access, run, path))) return;
  throw invalid(
    "path",
    access.permission
      ? "There is no such file in this task. Give its whole path, from the repository's root."
      : "This task is not about such a file. Give the whole path of one that it changes, reviews or audits.",
  );
}

async function isFileOf(services: Services, access: TaskAccess, run: Run, path: string): Promise<boolean> {
  const { pull, permission } = access;
  if (!pull) {
    const { parts, leftOut } = (await getAudit(services.db, run.id)).plan;
    if (parts.some(({ paths }) => paths.includes(path)) || leftOut.some((file) => file.path === path)) return true;
    if (!permission) return false;
  }
  const mirror = await mirrorWith(services, access, run.headSha, run.baseSha);
  if (permission && (await listFiles(mirror, run.headSha, [path])).has(path)) return true;
  return isChanged(mirror, run, path);
}

/** This also finds a file that the pull request deletes. */
async function isChanged(mirror: Mirror, { baseSha, headSha }: Run, path: string): Promise<boolean> {
  const mergeBase = await mirror.findMergeBase(baseSha, headSha);
  return mergeBase ? (await changedPaths(mirror, mergeBase, headSha)).includes(path) : false;
}
