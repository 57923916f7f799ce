import { Readable } from "node:stream";
import { LRUCache } from "lru-cache";
import type { Services } from "../../app/services.ts";
import { taskLink } from "../../domain/commands/replies.ts";
import { Problem } from "../../domain/errors.ts";
import { type PatchPreview, previewPatch } from "../../domain/fix/patch-preview.ts";
import { fixComment, needsComment } from "../../domain/fix/test-report.ts";
import { pullUrl } from "../../domain/links.ts";
import type { Db } from "../../infra/db/database.ts";
import { listTestedFixes } from "../../infra/db/fixes.ts";
import { patchPieces, patchSizes } from "../../infra/db/patches.ts";
import { authorizePull, authorizeTask, type Caller, getRun, type NumberedRef } from "../access.ts";
import { showTask } from "../views/tasks.ts";

type RunRef = NumberedRef & { run: number };

/** A run's patch never changes, and an open page asks for it again every few seconds. */
const previews = new LRUCache<string, PatchPreview, Db>({
  max: 20,
  ignoreFetchAbort: true,
  async fetchMethod(runId, _, { context: db }) {
    const preview = await previewPatch(patchPieces(db, runId, "quick"));
    return preview.bytes > 0 ? preview : undefined;
  },
});

/** As much of a run's patch as its page shows. Undefined while it has none. */
export const previewOf = (db: Db, runId: string) => previews.fetch(runId, { context: db });

/** For a page, which shows only a preview of one patch. */
export async function getTaskWithoutPatches(services: Services, caller: Caller, input: NumberedRef) {
  return showTask(services.db, caller, await authorizeTask(services, caller, input, "read"), { withPatches: false });
}

export async function getPatchPreview(services: Services, caller: Caller, input: RunRef) {
  const run = await getRun(services, await authorizeTask(services, caller, input, "read"), input.run);
  return run.fix ? previewOf(services.db, run.id) : undefined;
}

/** What a hosted forge is told of the pull request's latest fix. A plain git repository has only Assay's page for it. */
export async function findLastFixComment(services: Services, caller: Caller, input: NumberedRef) {
  const { repository, pull } = await authorizePull(services, caller, input, "read");
  const last = (await listTestedFixes(services.db, pull.id)).findLast(({ run, tests }) => needsComment(run, tests));
  if (!last) return undefined;
  const { publicUrl } = services.config;
  const number = last.run.fix?.pullNumber;
  const fixPull = number ? `[pull request #${number}](${pullUrl(publicUrl, repository, number)})` : undefined;
  return fixComment(last.run, last.tests, taskLink(publicUrl, repository, last.task.number), fixPull);
}

/** The exact bytes that are committed. */
export async function downloadPatch(services: Services, caller: Caller, input: RunRef) {
  const { id } = await getRun(services, await authorizeTask(services, caller, input, "read"), input.run);
  const bytes = (await patchSizes(services.db, [id])).get(id);
  if (!bytes) throw new Problem(404, "no_patch", `Run ${input.run} has no patch.`);
  // A slow reader keeps its download open for long.
  const content = Readable.from(patchPieces(services.db, id, "frugal"), { objectMode: false });
  return { name: `task-${input.number}-run-${input.run}.patch`, bytes, content };
}
