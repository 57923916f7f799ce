import { index, jsonb, pgTable, text } from "drizzle-orm/pg-core";
import type { IntentAnswer, RunIntent } from "../../../domain/pull/intent.ts";
import { createdAt, id } from "./columns.ts";
import { pullId } from "./pulls.ts";

/** Requests for a run, which the pull request's workflow answers. A granted one's id becomes its run's. */
export const intents = pgTable(
  "asks",
  {
    id: id(),
    pullId: pullId(),
    by: text().notNull(),
    intent: jsonb("wish").$type<RunIntent>().notNull(),
    answer: jsonb().$type<IntentAnswer>(),
    createdAt: createdAt(),
  },
  (table) => [index().on(table.pullId)],
);

export type IntentRow = typeof intents.$inferSelect;
