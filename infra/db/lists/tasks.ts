import { and, desc, eq, gte, inArray, isNull, type SQL, sql } from "drizzle-orm";
import { unionAll } from "drizzle-orm/pg-core";
import type { RunState, TaskKind } from "../../../domain/run.ts";
import type { Usage } from "../../../domain/spend/budget.ts";
import type { Db } from "../database.ts";
import { withUsage } from "../journal.ts";
import { pulls } from "../schema/pulls.ts";
import { collaborators, repositories } from "../schema/repositories.ts";
import { shares } from "../schema/sharing.ts";
import { type Run, runs, tasks, transcript } from "../schema/tasks.ts";
import { after, before, type PageRequest, pageOf } from "./page.ts";
import { heldPermission, holds, isVisible, membership, type Reach } from "./repositories.ts";

export type RunWithUsage = Run & { usage: Usage };

const tasksWithPulls = (db: Db) =>
  db.select({ task: tasks, pull: pulls }).from(tasks).leftJoin(pulls, eq(pulls.id, tasks.pullId));

export async function findTaskByNumber(db: Db, repositoryId: string, number: number) {
  const [row] = await tasksWithPulls(db).where(and(eq(tasks.repositoryId, repositoryId), eq(tasks.number, number)));
  return row;
}

export async function findReviewTask(db: Db, pullId: string) {
  const [row] = await tasksWithPulls(db).where(and(eq(tasks.pullId, pullId), eq(tasks.kind, "review")));
  return row?.task;
}

export function pageOfTasks(
  db: Db,
  repositoryId: string,
  page: PageRequest<number> & { status?: RunState; kind?: TaskKind },
) {
  const filters = [page.status && eq(tasks.state, page.status), page.kind && eq(tasks.kind, page.kind)];
  const query = tasksWithPulls(db)
    .where(and(eq(tasks.repositoryId, repositoryId), ...filters, before(tasks.number, page)))
    .orderBy(desc(tasks.number));
  return pageOf(query, page, (row) => row.task.number);
}

/**
 * Tasks shared with the user, fixes and audits that they asked for, and fixes that are on their pull requests or that they
 * may decide. With `toDecide`, only the last.
 */
export function pageOfUserTasks(
  db: Db,
  reach: Reach,
  login: string,
  page: PageRequest<string> & { status?: RunState; toDecide?: boolean },
) {
  const mayDecide = holds(reach, "write");
  const isFixInReach = and(eq(tasks.kind, "fix"), isVisible(reach));
  const shared = db.select({ id: shares.taskId }).from(shares).where(eq(shares.userId, reach.userId));
  const older = sql`(${tasks.createdAt}, ${tasks.id}) < (select last.created_at, last.id from tasks last where last.id = ${page.cursor})`;
  const newestFirst = [desc(tasks.createdAt), desc(tasks.id)];
  const pageWhere = (...reasons: (SQL | undefined)[]) =>
    db
      .select({ id: tasks.id })
      .from(tasks)
      .leftJoin(pulls, eq(pulls.id, tasks.pullId))
      .innerJoin(repositories, eq(repositories.id, tasks.repositoryId))
      .leftJoin(collaborators, membership(reach))
      .where(and(...reasons, page.status && eq(tasks.state, page.status), page.cursor ? older : undefined))
      .orderBy(...newestFirst)
      .limit(page.limit + 1);
  const decidable = pageWhere(isFixInReach, eq(tasks.state, "waiting"), mayDecide);
  // A page for each reason, since no index serves an `or` across tables.
  const candidates = page.toDecide
    ? decidable
    : unionAll(
        pageWhere(inArray(tasks.id, shared), isNull(repositories.removedAt)),
        pageWhere(isFixInReach, eq(tasks.createdBy, login)),
        pageWhere(eq(tasks.kind, "audit"), isVisible(reach), eq(tasks.createdBy, login)),
        pageWhere(isFixInReach, eq(pulls.author, login)),
        decidable,
      );
  const query = db
    .select({ task: tasks, pull: pulls, repository: repositories, permission: heldPermission(reach) })
    .from(tasks)
    .leftJoin(pulls, eq(pulls.id, tasks.pullId))
    .innerJoin(repositories, eq(repositories.id, tasks.repositoryId))
    .leftJoin(collaborators, membership(reach))
    .where(inArray(tasks.id, candidates))
    .orderBy(...newestFirst);
  return pageOf(query, page, (row) => row.task.id);
}

export async function listRunsWithUsage(db: Db, taskIds: string[]): Promise<RunWithUsage[]> {
  return withUsage(db, await db.select().from(runs).where(inArray(runs.taskId, taskIds)).orderBy(runs.number));
}

export async function findRunByNumber(db: Db, taskId: string, number: number): Promise<Run | undefined> {
  const [run] = await db
    .select()
    .from(runs)
    .where(and(eq(runs.taskId, taskId), eq(runs.number, number)));
  return run;
}

export async function spendSince(db: Db, repositoryId: string, since: Date) {
  const rows = await db
    .select({ id: runs.id, createdAt: runs.createdAt, usage: runs.usage })
    .from(runs)
    .innerJoin(tasks, eq(tasks.id, runs.taskId))
    .where(and(eq(tasks.repositoryId, repositoryId), gte(runs.createdAt, since)));
  return withUsage(db, rows);
}

export function pageOfTranscript(db: Db, taskId: string, page: PageRequest<number> & { run?: number }) {
  const ofRun = page.run === undefined ? undefined : eq(runs.number, page.run);
  const query = db
    .select({ id: transcript.id, run: runs.number, stream: transcript.stream, text: transcript.text })
    .from(transcript)
    .innerJoin(runs, eq(runs.id, transcript.runId))
    .where(and(eq(runs.taskId, taskId), ofRun, after(transcript.id, page)))
    .orderBy(transcript.id);
  return pageOf(query, page, (row) => row.id);
}
