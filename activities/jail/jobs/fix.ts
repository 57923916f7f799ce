import { isReproduced } from "../../../domain/evidence/types.ts";
import { withoutThinking } from "../../../domain/findings/thinking.ts";
import { readClosingReport } from "../../../domain/fix/closing-report.ts";
import { isGuardedPath } from "../../../domain/fix/guarded-paths.ts";
import { findStrays, NO_LEFTOVERS, type PatchedFile } from "../../../domain/fix/leftovers.ts";
import { patchText } from "../../../domain/fix/patch-text.ts";
import { type EarlierAttempt, fixPrompt, proofFolder } from "../../../domain/prompts/fix-prompt.ts";
import type { JailOutcome } from "../../../domain/review/outcome.ts";
import { cleanSummary } from "../../../domain/review/review-body.ts";
import type { Db } from "../../../infra/db/database.ts";
import { findBaseline, findDraft, findDraftTests, listFindingsToFix } from "../../../infra/db/fixes.ts";
import { findPatch } from "../../../infra/db/patches.ts";
import { getRunContext, listTaskRuns, type RunScope } from "../../../infra/db/runs.ts";
import type { Run } from "../../../infra/db/schema/tasks.ts";
import { damagedPaths, OversizedPatchError, treeWithout, treeWithPatch } from "../../../infra/git/fix-commit.ts";
import type { Mirror } from "../../../infra/git/mirror.ts";
import { readRules } from "../../../infra/git/read-guidance.ts";
import { changedEntries, DIFF_ARGS, namesOf } from "../../../infra/git/tree-entries.ts";
import { commitFix } from "../../support/commit-fix.ts";
import { type Dependencies, ensureMirror } from "../../support/dependencies.ts";
import { cloneFor, readChange } from "../../support/job-inputs.ts";
import type { Job } from "../job.ts";

const MAX_EARLIER_RUNS = 5;
const MAX_LEFT_OUT = 1000;
const SUMMARY_CHARACTERS = 4000;

/** Has the agent edit the clone, and takes its working tree as a patch. A second attempt goes on from the first's patch. */
export async function fixJob(deps: Dependencies, scope: RunScope, _index: number, attempt: number): Promise<Job> {
  const { db } = deps;
  const context = await getRunContext(db, scope.run.id);
  const { pull, run } = context;
  const order = run.fix;
  if (!order) throw new Error("The run has nothing to fix");
  const mirror = await ensureMirror(deps, scope);
  const change = await readChange(mirror, scope);
  const findings = await listFindingsToFix(db, context);
  const rules = await readRules(mirror, run.baseSha, [...change.paths, ...findings.map(({ path }) => path)]);
  const baseline = await findBaseline(db, run.id);
  const leftovers = baseline?.leftovers ?? NO_LEFTOVERS;
  const proofFiles = findings
    .filter(isReproduced)
    .flatMap(({ id, evidence }) => Object.entries(evidence?.files ?? {}).map(([path, text]) => ({ id, path, text })));
  const [draft, tests] =
    attempt > 1 ? await Promise.all([findDraft(db, run.id, attempt - 1), findDraftTests(db, run.id, attempt - 1)]) : [];
  const headSha = draft ? await commitFix(mirror, context, draft.patch) : run.headSha;
  const failed = draft && tests && { ...draft, patch: patchText(Buffer.from(draft.patch, "base64")), tests };
  return {
    kind: "agent",
    role: "fix",
    prompt: fixPrompt({
      pull,
      findings,
      rules,
      instructions: order.instructions,
      comments: order.comments,
      thread: order.thread,
      attempts: await earlierRuns(db, run),
      baseline,
      failed,
    }),
    ...(await cloneFor(deps, mirror, { ...scope, run: { ...run, headSha } }, change)),
    files: Object.fromEntries(proofFiles.map(({ id, path, text }) => [`${proofFolder(id)}/${path}`, text])),
    isProse: true,
    patchAgainst: headSha,
    leaveOutOfPatch: leftovers.created,
    async read({ stdout, patch }) {
      const message = withoutThinking(stdout).slice(-2 * SUMMARY_CHARACTERS);
      const { prose, addressed, ...said } = readClosingReport(message, order.comments ?? []);
      const summary = cleanSummary(prose.slice(-SUMMARY_CHARACTERS));
      const kept = [...(draft?.kept ?? []), ...said.kept];
      const proofPaths = proofFiles.map(({ path }) => path);
      const straysOf = (files: PatchedFile[]) => findStrays(files, leftovers, proofPaths, kept);
      const outcome = await mirror
        .withHealing(() => checkPatch(mirror, { parent: run.headSha, cloned: headSha }, patch, summary, straysOf))
        .catch((error) => (error instanceof OversizedPatchError ? refused(error.message) : Promise.reject(error)));
      if (!("fix" in outcome)) return outcome;
      return { fix: { ...outcome.fix, kept, addressed: [...new Set([...(draft?.addressed ?? []), ...addressed])] } };
    },
  };
}

/**
 * Checks the tree that the patch makes of the `cloned` commit, and stores git's own diff from `parent` to that tree,
 * so what is approved is what is pushed.
 */
async function checkPatch(
  mirror: Mirror,
  { parent, cloned }: Record<"parent" | "cloned", string>,
  patch: Buffer | null,
  summary: string,
  straysOf: (files: PatchedFile[]) => string[],
): Promise<JailOutcome> {
  if (!patch?.length) return { fix: { patch: "", summary } };
  const whole = await treeWithPatch(mirror, cloned, patch);
  const all = await changedEntries(mirror, parent, whole);
  const strays = new Set(
    straysOf(
      all.map(({ path, oldPath, before, after }) => ({ path, isNew: !before || !!oldPath, blob: after?.oid ?? null })),
    ),
  );
  const stray = all.filter(({ path }) => strays.has(path));
  const tree = stray.length > 0 ? await treeWithout(mirror, whole, stray) : whole;
  const entries = stray.length > 0 ? await changedEntries(mirror, parent, tree) : all;
  const guarded = entries.flatMap(namesOf).filter(isGuardedPath);
  if (guarded.length > 0) return refusedForPaths("changes a CI definition or a rules file", guarded);
  const damaged = await damagedPaths(mirror, parent, tree, entries);
  if (damaged.length > 0) return refusedForPaths("does not keep a file's encoding", damaged);
  const canonical = await mirror.bytes([...DIFF_ARGS, "--patch", "--binary", "--no-textconv", parent, tree]);
  return { fix: { patch: canonical.toString("base64"), summary, leftOut: [...strays].slice(0, MAX_LEFT_OUT) } };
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
  const told = [...shown, run].map(({ fix }) => fix?.instructions).join("\n");
  const untold = ({ decision }: Run) =>
    decision?.approved === false && !told.includes(decision.feedback) ? decision.feedback : undefined;
  return Promise.all(
    shown.map(async (attempt) => ({
      instructions: attempt.fix?.instructions ?? "",
      result: [attempt.summary, attempt.failure?.message].filter(Boolean).join("\n") || attempt.state,
      patch: attempt.state === "ready" || attempt !== earlier.at(-1) ? null : await findPatch(db, attempt.id),
      feedback: untold(attempt),
    })),
  );
}
