import { and, desc, eq, inArray, sql } from "drizzle-orm";
import type { CommentStatus } from "../../domain/task-comment.ts";
import type { Db } from "./database.ts";
import { only } from "./database.ts";
import { after, before, type PageRequest, pageOf } from "./lists/page.ts";
import { type TaskComment, taskComments } from "./schema/sharing.ts";

const among = (taskId: string, ids: string[]) => and(eq(taskComments.taskId, taskId), inArray(taskComments.id, ids));

export async function addTaskComment(db: Db, values: typeof taskComments.$inferInsert): Promise<TaskComment> {
  return only(await db.insert(taskComments).values(values).returning());
}

export function pageOfTaskComments(db: Db, taskId: string, page: PageRequest<number> & { status?: CommentStatus }) {
  const withStatus = page.status && eq(taskComments.status, page.status);
  const query = db
    .select()
    .from(taskComments)
    .where(and(eq(taskComments.taskId, taskId), withStatus, after(taskComments.position, page)))
    .orderBy(taskComments.position);
  return pageOf(query, page, (comment) => comment.position);
}

/** Newest first. */
export function pageOfLatestTaskComments(db: Db, taskId: string, page: PageRequest<number>) {
  const query = db
    .select()
    .from(taskComments)
    .where(and(eq(taskComments.taskId, taskId), before(taskComments.position, page)))
    .orderBy(desc(taskComments.position));
  return pageOf(query, page, (comment) => comment.position);
}

export function findTaskComments(db: Db, taskId: string, ids: string[]): Promise<TaskComment[]> {
  return db.select().from(taskComments).where(among(taskId, ids)).orderBy(taskComments.position);
}

export function updateTaskComments(
  db: Db,
  taskId: string,
  ids: string[],
  values: Partial<Pick<TaskComment, "body" | "status">>,
): Promise<TaskComment[]> {
  return db
    .update(taskComments)
    .set({ ...values, updatedAt: sql`now()` })
    .where(among(taskId, ids))
    .returning();
}
