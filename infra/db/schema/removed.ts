import { bigint, doublePrecision, index, integer, jsonb, numeric, pgTable, text, uuid } from "drizzle-orm/pg-core";
import { createdAt, moment } from "./columns.ts";
import { connections } from "./connections.ts";

/** What is remembered of a removed repository. While its row in `repositories` is still there, the removal is under way. */
export const removedRepositories = pgTable("removed_repositories", {
  /** The repository's, by which each machine finds its mirror and environments. */
  id: uuid().primaryKey(),
  /** No later repository gets it, so none meets this one's workflows. */
  slug: text().notNull().unique(),
  /** Set for as long as a GitHub App's listing must not add it again. */
  connectionId: uuid().references(() => connections.id, { onDelete: "set null" }),
  forgeId: text(),
  /** The runs that were cut short, whose holds the instance's quota must still settle. */
  unreleased: jsonb().$type<{ runId: string; usd: number; requests: number }[]>().notNull().default([]),
  removedAt: createdAt(),
  /** When the sweep stopped looking for its workflows. */
  settledAt: moment(),
});

/** The rows that `usageRows` last gave for a removed repository, which keep its spend in the totals. */
export const removedUsage = pgTable(
  "removed_usage",
  {
    repository: text().notNull(),
    author: text().notNull(),
    model: text().notNull(),
    createdAt: moment().notNull(),
    finishedAt: moment(),
    runs: integer().notNull(),
    unpricedRuns: integer().notNull(),
    requests: bigint({ mode: "number" }).notNull(),
    tokens: bigint({ mode: "number" }).notNull(),
    usd: numeric().notNull(),
    fixed: integer().notNull(),
    dismissed: integer().notNull(),
    ignored: integer().notNull(),
    open: integer().notNull(),
    reproduced: integer().notNull(),
    secondsToReview: doublePrecision(),
  },
  (table) => [index().on(table.createdAt)],
);

export type RemovedRepository = typeof removedRepositories.$inferSelect;
