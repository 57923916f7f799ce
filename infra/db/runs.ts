import { and, desc, eq, inArray, isNull, lt, max, or, sql } from "drizzle-orm";
import { ACTIVE_STATES, isActive, type TaskKind } from "../../domain/run.ts";
import { deleteCheckpoints } from "./checkpoints.ts";
import type { Db } from "./database.ts";
import { only } from "./database.ts";
import { events } from "./schema/events.ts";
import { intents, type Pull, pulls } from "./schema/pulls.ts";
import { type Repository, repositories } from "./schema/repositories.ts";
import { type Run, runData, runs, type Task, tasks } from "./schema/tasks.ts";

/** A run with its task and repository. An audit has no more than this. */
export interface RunScope {
  run: Run;
  task: Task;
  repository: Repository;
}

/** A run on a pull request. */
export interface RunContext extends RunScope {
  pull: Pull;
}

export async function getRunScope(db: Db, runId: string): Promise<RunScope> {
  return only(
    await db
      .select({ run: runs, task: tasks, repository: repositories })
      .from(runs)
      .innerJoin(tasks, eq(tasks.id, runs.taskId))
      .innerJoin(repositories, eq(repositories.id, tasks.repositoryId))
      .where(eq(runs.id, runId)),
  );
}

export async function getRunContext(db: Db, runId: string): Promise<RunContext> {
  return only(
    await db
      .select({ run: runs, task: tasks, pull: pulls, repository: repositories })
      .from(runs)
      .innerJoin(tasks, eq(tasks.id, runs.taskId))
      .innerJoin(pulls, eq(pulls.id, tasks.pullId))
      .innerJoin(repositories, eq(repositories.id, tasks.repositoryId))
      .where(eq(runs.id, runId)),
  );
}

/** Takes the lock of the run's pull request, as `withPullLocked` does. */
export function withRunLocked<T>(
  db: Db,
  runId: string,
  change: (tx: Db, context: RunContext) => Promise<T>,
): Promise<T> {
  return db.transaction(async (tx) => {
    const itsPull = tx
      .select({ id: tasks.pullId })
      .from(runs)
      .innerJoin(tasks, eq(tasks.id, runs.taskId))
      .where(eq(runs.id, runId));
    await tx.select({ id: pulls.id }).from(pulls).where(inArray(pulls.id, itsPull)).for("no key update");
    return change(tx, await getRunContext(tx, runId));
  });
}

export async function createTask(
  db: Db,
  pull: { id: string | null; repositoryId: string },
  kind: TaskKind,
  createdBy: string | null = null,
): Promise<Task> {
  const { number } = only(
    await db
      .update(repositories)
      .set({ lastTaskNumber: sql`${repositories.lastTaskNumber} + 1` })
      .where(eq(repositories.id, pull.repositoryId))
      .returning({ number: repositories.lastTaskNumber }),
  );
  return only(
    await db
      .insert(tasks)
      .values({ repositoryId: pull.repositoryId, pullId: pull.id, number, kind, createdBy })
      .returning(),
  );
}

export async function createRun(
  db: Db,
  { repository, pull, task }: Omit<RunContext, "run">,
  values: Pick<Run, "reason" | "config"> & Partial<Pick<Run, "id" | "requestedBy" | "fix" | "question">>,
): Promise<Run> {
  const { last } = only(
    await db
      .select({ last: max(runs.number) })
      .from(runs)
      .where(eq(runs.taskId, task.id)),
  );
  const number = (last ?? 0) + 1;
  const workflowId = `${repository.slug}/pull/${pull.number}/${values.reason}/${task.number}.${number}`;
  const { revision, headSha, baseSha } = pull;
  const lastChange = db
    .select({ at: max(events.at) })
    .from(events)
    .where(and(eq(events.pullId, pull.id), eq(events.action, "pull.changed")));
  const dueAt = values.requestedBy ? null : sql`greatest(${pull.headSeenAt}, (${lastChange}))`;
  const row = { ...values, taskId: task.id, number, workflowId, revision, headSha, baseSha, dueAt };
  const run = only(await db.insert(runs).values(row).returning());
  await db.insert(runData).values({ runId: run.id });
  await updateTaskState(db, task.id);
  return run;
}

/** Changes a run that is still under way. Returns false, and changes nothing, once it has ended. */
export async function updateActiveRun(db: Db, runId: string, values: Partial<Run>): Promise<boolean> {
  const finishedAt = values.state && !isActive(values.state) ? new Date() : undefined;
  const waitingSince =
    values.state === "waiting"
      ? sql`case when ${runs.state} = 'waiting' then ${runs.waitingSince} else now() end`
      : undefined;
  const [run] = await db
    .update(runs)
    .set({ ...values, finishedAt, waitingSince })
    .where(and(eq(runs.id, runId), inArray(runs.state, ACTIVE_STATES)))
    .returning({ taskId: runs.taskId });
  if (run && values.state) await updateTaskState(db, run.taskId);
  if (run && finishedAt) await deleteCheckpoints(db, runId);
  return run !== undefined;
}

/** A task shows its earliest run that is under way, or else its latest. */
async function updateTaskState(db: Db, taskId: string): Promise<void> {
  const shown = db
    .select({ state: runs.state })
    .from(runs)
    .where(eq(runs.taskId, taskId))
    .orderBy(sql`case when ${inArray(runs.state, ACTIVE_STATES)} then ${runs.number} end`, desc(runs.number))
    .limit(1);
  await db
    .update(tasks)
    .set({ state: sql`(${shown})` })
    .where(eq(tasks.id, taskId));
}

/** Oldest first. */
export async function listPullRuns(db: Db, pullId: string): Promise<Run[]> {
  const rows = await db
    .select({ run: runs })
    .from(runs)
    .innerJoin(tasks, eq(tasks.id, runs.taskId))
    .where(eq(tasks.pullId, pullId))
    .orderBy(runs.createdAt, runs.number);
  return rows.map(({ run }) => run);
}

export function listTaskRuns(db: Db, taskId: string): Promise<Run[]> {
  return db.select().from(runs).where(eq(runs.taskId, taskId)).orderBy(runs.number);
}

/** Whether nothing more is to come: each run has concluded, which stores an audit's report, and none is asked for. */
export async function isTaskSettled(db: Db, { id, pullId }: Task): Promise<boolean> {
  const unconcluded = and(eq(runs.taskId, id), or(isNull(runs.usage), inArray(runs.state, ACTIVE_STATES)));
  const asked = sql`${intents.pullId} = ${pullId} and ${intents.answer} is null and ${intents.intent} ->> 'taskId' = ${id}`;
  // One statement, since a request turns into a run.
  const open = await db
    .select({ id: runs.id })
    .from(runs)
    .where(unconcluded)
    .unionAll(db.select({ id: intents.id }).from(intents).where(asked));
  return open.length === 0;
}

export function listActiveRuns(db: Db, createdBefore: Date): Promise<Run[]> {
  return db
    .select()
    .from(runs)
    .where(and(inArray(runs.state, ACTIVE_STATES), lt(runs.createdAt, createdBefore)));
}

/** Records the pull request that a fix opened, so that follow-ups push to it. */
export async function saveFixPullNumber(db: Db, taskId: string, fixPullNumber: number): Promise<void> {
  await db.update(tasks).set({ fixPullNumber }).where(eq(tasks.id, taskId));
}
