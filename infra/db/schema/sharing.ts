import { bigserial, boolean, index, integer, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import type { CommentStatus } from "../../../domain/task-comment.ts";
import { userId } from "./accounts.ts";
import { CASCADE, createdAt, id } from "./columns.ts";
import { tasks } from "./tasks.ts";

const taskId = () =>
  uuid()
    .notNull()
    .references(() => tasks.id, CASCADE);

/** Access to one task, given to one user. */
export const shares = pgTable(
  "shares",
  {
    taskId: taskId(),
    userId: userId().notNull(),
    level: integer().notNull(),
    grantedBy: text().notNull(),
    /** Set when the holder had access to the repository as it was given. It then ends with that access. */
    forMember: boolean().notNull().default(false),
  },
  (table) => [primaryKey({ columns: [table.taskId, table.userId] }), index().on(table.userId)],
);

export const taskComments = pgTable(
  "task_comments",
  {
    id: id(),
    position: bigserial({ mode: "number" }).notNull(),
    taskId: taskId(),
    author: text().notNull(),
    path: text().notNull(),
    startIndex: integer().notNull(),
    endIndex: integer().notNull(),
    anchorContent: text().notNull(),
    /** Set for a comment that was made on lines, on the page. */
    startLine: integer(),
    endLine: integer(),
    body: text().notNull(),
    status: text().$type<CommentStatus>().notNull().default("draft"),
    createdAt: createdAt(),
    updatedAt: createdAt(),
  },
  (table) => [index().on(table.taskId, table.position)],
);

export type Share = typeof shares.$inferSelect;
export type TaskComment = typeof taskComments.$inferSelect;
