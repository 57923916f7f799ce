import { bigserial, boolean, index, integer, jsonb, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import type { Check, Override, Verdict } from "../../../domain/check.ts";
import type { Side } from "../../../domain/findings/types.ts";
import { CASCADE, createdAt, id } from "./columns.ts";
import { pullId } from "./pulls.ts";
import { runs } from "./tasks.ts";

export const reviews = pgTable(
  "reviews",
  {
    id: id(),
    position: bigserial({ mode: "number" }),
    pullId: pullId(),
    runId: uuid()
      .notNull()
      .unique()
      .references(() => runs.id, CASCADE),
    agent: text().notNull(),
    commitSha: text().notNull(),
    body: text().notNull(),
    /** As it was posted. The check goes on to follow dismissals. */
    verdict: jsonb().$type<Verdict>(),
    /** On a hosted forge: the one pending review that may be submitted, the posted one, or why it was refused. */
    pendingId: text(),
    forgeId: text(),
    refusal: text(),
    createdAt: createdAt(),
  },
  (table) => [index().on(table.pullId, table.position)],
);

export const comments = pgTable(
  "comments",
  {
    id: id(),
    position: bigserial({ mode: "number" }),
    pullId: pullId(),
    reviewId: uuid().references(() => reviews.id, CASCADE),
    inReplyTo: uuid(),
    agent: text().notNull(),
    commitSha: text().notNull(),
    path: text().notNull(),
    line: integer().notNull(),
    startLine: integer(),
    side: text().$type<Side>().notNull(),
    body: text().notNull(),
    resolved: boolean().notNull().default(false),
    /** The hosted forge's id of the thread. A reply gets it once it is posted. */
    threadId: text(),
    createdAt: createdAt(),
  },
  (table) => [index().on(table.pullId, table.position), index().on(table.reviewId)],
);

/** Each pull request's check on a commit. Where several have the same commit, the forge is shown the worst. */
export const checks = pgTable(
  "checks",
  {
    pullId: pullId(),
    sha: text().notNull(),
    check: jsonb().$type<Check>().notNull(),
    /** The run whose verdict this is. A failed run, a refusal and a review under way hold none. */
    verdictRunId: uuid(),
    /** Shown in place of `check` while it is set. */
    override: jsonb().$type<Override>(),
    /** The commit's check as a hosted forge last got it. */
    published: jsonb().$type<Check>(),
  },
  (table) => [primaryKey({ columns: [table.pullId, table.sha] }), index().on(table.sha)],
);

/** Each pull request's one summary comment, which is edited in place. */
export const summaries = pgTable("summaries", {
  pullId: pullId().primaryKey(),
  body: text().notNull(),
  publishedBody: text(),
  createdAt: createdAt(),
  updatedAt: createdAt(),
});

export type Review = typeof reviews.$inferSelect;
export type Comment = typeof comments.$inferSelect;
