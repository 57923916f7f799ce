import { index, jsonb, pgTable, text } from "drizzle-orm/pg-core";
import type { AskAnswer, RunIntent } from "../../../domain/pull/intent.ts";
import { createdAt, id } from "./columns.ts";
import { pullId } from "./pulls.ts";

/** Requests for a run, which the pull request's workflow answers. A granted one's id becomes its run's. */
export const asks = pgTable(
  "asks",
  {
    id: id(),
    pullId: pullId(),
    by: text().notNull(),
    wish: jsonb().$type<RunIntent>().notNull(),
    answer: jsonb().$type<AskAnswer>(),
    createdAt: createdAt(),
  },
  (table) => [index().on(table.pullId)],
);

export type Ask = typeof asks.$inferSelect;
