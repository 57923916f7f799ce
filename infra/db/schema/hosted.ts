import { boolean, integer, jsonb, pgTable, primaryKey, text, unique } from "drizzle-orm/pg-core";
import type { Command } from "../../../domain/commands/command.ts";
import { userId } from "./accounts.ts";
import { createdAt, id, moment } from "./columns.ts";
import { repositoryId } from "./repositories.ts";

/** Comments and clicks on a hosted forge. A command that requests a run shares its id with the intent and the run. */
export const commands = pgTable(
  "commands",
  {
    id: id(),
    repositoryId: repositoryId(),
    pullNumber: integer().notNull(),
    /** The comment's id, or for a click its delivery's. */
    key: text().notNull(),
    by: text().notNull(),
    /** Null for a comment that is no command, or whose author has no write access. It is kept so that a later edit cannot turn it into a command. */
    command: jsonb().$type<Command>(),
    byAdmin: boolean().notNull().default(false),
    /** A click is answered only when there is something to do about it. */
    isClick: boolean().notNull().default(false),
    threadId: text(),
    writtenAt: moment().notNull(),
    /** One that started a fix or an answer is "followed up" once that run's result has been posted. */
    state: text().$type<"new" | "answered" | "done" | "followed up">().notNull(),
    reply: text(),
  },
  (table) => [unique().on(table.repositoryId, table.pullNumber, table.key)],
);

/** When a forge was last asked for a person's access. Its answer is their row in `collaborators`. */
export const accessChecks = pgTable(
  "access_checks",
  { userId: userId().notNull(), repositoryId: repositoryId(), checkedAt: createdAt() },
  (table) => [primaryKey({ columns: [table.userId, table.repositoryId] })],
);

export type CommandRow = typeof commands.$inferSelect;
export type NewCommand = typeof commands.$inferInsert;
