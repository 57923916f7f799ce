import { and, eq, inArray } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import type { Finding } from "../../domain/findings/types.ts";
import type { Baseline, FixTests } from "../../domain/fix/fix-tests.ts";
import type { JailOutcome, ProposedFix } from "../../domain/review/outcome.ts";
import { ACTIVE_STATES, type RunState } from "../../domain/run.ts";
import type { Db } from "./database.ts";
import { listFindings } from "./findings.ts";
import { findPullByNumber } from "./pulls.ts";
import { findOutcome, outcomePart } from "./run-data.ts";
import { listTaskRuns, type RunContext } from "./runs.ts";
import { pulls } from "./schema/pulls.ts";
import { outcomes, runs, tasks } from "./schema/tasks.ts";

/** Those of the run's findings that are still open. */
export async function listFindingsToFix(db: Db, { pull, run }: RunContext): Promise<Finding[]> {
  return (await listFindings(db, pull.id)).filter(
    ({ id, state }) => state === "open" && run.fix?.findings.includes(id),
  );
}

export async function findBaseline(db: Db, runId: string): Promise<Baseline | undefined> {
  const outcome = await findOutcome(db, runId, "baseline");
  return outcome && "baseline" in outcome ? outcome.baseline : undefined;
}

/** What one attempt of the agent proposed. */
export async function findDraft(db: Db, runId: string, attempt: number): Promise<ProposedFix | undefined> {
  const outcome = await findOutcome(db, runId, "draft", attempt);
  return outcome && "fix" in outcome ? outcome.fix : undefined;
}

export async function removeDrafts(db: Db, runId: string): Promise<void> {
  await db.delete(outcomes).where(and(eq(outcomes.runId, runId), eq(outcomePart, "draft")));
}

const testsIn = (outcome?: JailOutcome) => (outcome && "fixTests" in outcome ? outcome.fixTests : undefined);

export async function findDraftTests(db: Db, runId: string, attempt: number): Promise<FixTests | undefined> {
  return testsIn(await findOutcome(db, runId, "draft-tests", attempt));
}

/** The tests of the run's patch. Undefined while it has none, and for a run of an earlier release. */
export async function findFixTests(db: Db, runId: string): Promise<FixTests | undefined> {
  return testsIn(await findOutcome(db, runId, "fix-tests"));
}

/** Oldest first. */
export function listFixRuns(db: Db, pullId: string) {
  return db
    .select({ run: runs, task: tasks })
    .from(tasks)
    .innerJoin(runs, eq(runs.taskId, tasks.id))
    .where(and(eq(tasks.pullId, pullId), eq(tasks.kind, "fix")))
    .orderBy(runs.createdAt);
}

/** Adds the pull request that an earlier run of the task opened, while it is open. */
export async function placeFix(db: Db, context: RunContext) {
  const { repositoryId, fixPullNumber } = context.task;
  const opened = fixPullNumber === null ? undefined : await findPullByNumber(db, repositoryId, fixPullNumber);
  return { ...context, fixPull: opened?.state === "open" ? opened : null };
}

/** The fixes under way in a repository, or in all of them, each placed as by `placeFix`. Oldest first. */
export function listActiveFixes(db: Db, repositoryId?: string) {
  const own = alias(pulls, "fix_pull");
  const inRepository = repositoryId === undefined ? undefined : eq(tasks.repositoryId, repositoryId);
  return db
    .select({ run: runs, task: tasks, pull: pulls, fixPull: own })
    .from(runs)
    .innerJoin(tasks, eq(tasks.id, runs.taskId))
    .innerJoin(pulls, eq(pulls.id, tasks.pullId))
    .leftJoin(
      own,
      and(eq(own.repositoryId, tasks.repositoryId), eq(own.number, tasks.fixPullNumber), eq(own.state, "open")),
    )
    .where(and(inArray(runs.state, ACTIVE_STATES), eq(tasks.kind, "fix"), inRepository))
    .orderBy(runs.createdAt, runs.id);
}

/** The fixes of a pull request that have a patch, and wait or have ended. Oldest first. */
export async function listTestedFixes(db: Db, pullId: string) {
  const rows = await db
    .select({ run: runs, task: tasks, outcome: outcomes.outcome })
    .from(tasks)
    .innerJoin(runs, and(eq(runs.taskId, tasks.id), inArray(runs.state, ["waiting", "ready", "failed", "cancelled"])))
    .innerJoin(outcomes, and(eq(outcomes.runId, runs.id), eq(outcomes.part, "fix-tests")))
    .where(eq(tasks.pullId, pullId))
    .orderBy(runs.createdAt);
  return rows.flatMap(({ outcome, ...fix }) => ("fixTests" in outcome ? { ...fix, tests: outcome.fixTests } : []));
}

/** Notes, on the run whose refusal gave this feedback, why no further attempt was started. */
export async function saveRetryDenial(db: Db, taskId: string, feedback: string, retryDenial: string): Promise<void> {
  const last = (await listTaskRuns(db, taskId)).at(-1);
  if (last?.decision?.approved !== false || last.decision.feedback !== feedback) return;
  await db
    .update(runs)
    .set({ decision: { ...last.decision, retryDenial } })
    .where(eq(runs.id, last.id));
}

export async function saveReportedState(db: Db, runId: string, reportedState: RunState): Promise<void> {
  await db.update(runs).set({ reportedState }).where(eq(runs.id, runId));
}
