import { withoutThinking } from "../../../domain/findings/thinking.ts";
import { isGuardedPath } from "../../../domain/fix/guarded-paths.ts";
import { type EarlierAttempt, fixPrompt } from "../../../domain/prompts/fix-prompt.ts";
import type { JailOutcome } from "../../../domain/review/outcome.ts";
import { cleanSummary } from "../../../domain/review/review-body.ts";
import { readAddressed } from "../../../domain/task-comment.ts";
import type { Db } from "../../../infra/db/database.ts";
import { listFindings } from "../../../infra/db/findings.ts";
import { findPatch } from "../../../infra/db/patches.ts";
import { getRunContext, listTaskRuns, type RunScope } from "../../../infra/db/runs.ts";
import type { Run } from "../../../infra/db/schema/tasks.ts";
import { damagedPaths, OversizedPatchError, treeWithPatch } from "../../../infra/git/fix-commit.ts";
import type { Mirror } from "../../../infra/git/mirror.ts";
import { readRules } from "../../../infra/git/read-guidance.ts";
import { changedEntries, namesOf } from "../../../infra/git/tree-entries.ts";
import { type Dependencies, ensureMirror } from "../../support/dependencies.ts";
import { cloneFor, readChange } from "../../support/job-inputs.ts";
import type { Job } from "../job.ts";

const MAX_EARLIER_RUNS = 5;
const SUMMARY_CHARACTERS = 4000;

/** Has the agent edit the clone, and takes its working tree as a patch. */
export async function fixJob(deps: Dependencies, scope: RunScope): Promise<Job> {
  const { pull, run } = await getRunContext(deps.db, scope.run.id);
  const order = run.fix;
  if (!order) throw new Error("The run has nothing to fix");
  const mirror = await ensureMirror(deps, scope);
  const change = await readChange(mirror, scope);
  const findings = (await listFindings(deps.db, pull.id)).filter(
    ({ id, state }) => state === "open" && order.findings.includes(id),
  );
  const rules = await readRules(mirror, run.baseSha, [...change.paths, ...findings.map(({ path }) => path)]);
  return {
    kind: "agent",
    role: "fix",
    prompt: fixPrompt({
      pull,
      findings,
      rules,
      instructions: order.instructions,
      comments: order.comments,
      attempts: await earlierRuns(deps.db, run),
    }),
    ...(await cloneFor(deps, mirror, scope, change)),
    isProse: true,
    patchAgainst: run.headSha,
    async read({ stdout, patch }) {
      const { prose, addressed } = readAddressed(
        withoutThinking(stdout).slice(-2 * SUMMARY_CHARACTERS),
        order.comments ?? [],
      );
      const summary = cleanSummary(prose.slice(-SUMMARY_CHARACTERS));
      const outcome = await mirror
        .withHealing(() => checkPatch(mirror, run.headSha, patch, summary))
        .catch((error) => (error instanceof OversizedPatchError ? refused(error.message) : Promise.reject(error)));
      return "fix" in outcome ? { fix: { ...outcome.fix, addressed } } : outcome;
    },
  };
}

/** Checks the tree that the patch makes, and stores git's own diff of that tree, so what is approved is what is pushed. */
async function checkPatch(mirror: Mirror, parent: string, patch: Buffer | null, summary: string): Promise<JailOutcome> {
  if (!patch?.length) return { fix: { patch: "", summary } };
  const tree = await treeWithPatch(mirror, parent, patch);
  const entries = await changedEntries(mirror, parent, tree);
  const guarded = entries.flatMap(namesOf).filter(isGuardedPath);
  if (guarded.length > 0) return refusedForPaths("changes a CI definition or a rules file", guarded);
  const damaged = await damagedPaths(mirror, parent, tree, entries);
  if (damaged.length > 0) return refusedForPaths("does not keep a file's encoding", damaged);
  const canonical = await mirror.bytes(["diff-tree", "-r", "--patch", "--binary", "--no-textconv", parent, tree]);
  return { fix: { patch: canonical.toString("base64"), summary } };
}

function refusedForPaths(fault: string, paths: string[]): JailOutcome {
  const names = paths.slice(0, 5).map((path) => JSON.stringify(path));
  return refused(`The patch was refused because it ${fault}: ${names.join(", ")}. Make that change by hand.`);
}

function refused(message: string): JailOutcome {
  return { failure: { title: "The patch was refused", message } };
}

async function earlierRuns(db: Db, run: Run): Promise<EarlierAttempt[]> {
  const earlier = (await listTaskRuns(db, run.taskId)).filter(({ number }) => number < run.number);
  // The first one holds the task's own instructions.
  const shown = earlier.filter((_, index) => index === 0 || index >= earlier.length - MAX_EARLIER_RUNS);
  return Promise.all(
    shown.map(async (attempt) => ({
      instructions: attempt.fix?.instructions ?? "",
      result: [attempt.summary, attempt.failure?.message].filter(Boolean).join("\n") || attempt.state,
      patch: attempt.state === "ready" || attempt !== earlier.at(-1) ? null : await findPatch(db, attempt.id),
    })),
  );
}
