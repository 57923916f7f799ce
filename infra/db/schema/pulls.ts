import {
  bigserial,
  boolean,
  customType,
  index,
  integer,
  jsonb,
  pgTable,
  primaryKey,
  text,
  unique,
  uuid,
} from "drizzle-orm/pg-core";
import type { DismissalNote, FindingState, PlacedFinding } from "../../../domain/findings/types.ts";
import type { IntentAnswer, RunIntent } from "../../../domain/pull/intent.ts";
import { CASCADE, createdAt, id } from "./columns.ts";
import { repositoryId } from "./repositories.ts";

export const pulls = pgTable(
  "pulls",
  {
    id: id(),
    repositoryId: repositoryId(),
    number: integer().notNull(),
    title: text().notNull(),
    body: text().notNull().default(""),
    state: text().$type<"open" | "closed">().notNull().default("open"),
    /** Only a closed one can be. 0.1.0 did not record it. */
    merged: boolean().notNull().default(false),
    draft: boolean().notNull().default(false),
    /** Plain git has none. */
    labels: jsonb().$type<string[]>().notNull().default([]),
    /** A login on the repository's forge. */
    author: text().notNull(),
    authorIsAgent: boolean().notNull().default(false),
    /** What a hosted forge said when the pull request was last read, so that its workflow need not wait for the forge. */
    authorWrites: boolean(),
    paused: boolean().notNull().default(false),
    /** Set while the forge may lack some of our postings. */
    unpublished: boolean().notNull().default(false),
    /** Opened by Assay to carry a fix. */
    isOwn: boolean().notNull().default(false),
    isFork: boolean().notNull().default(false),
    headRef: text().notNull(),
    headSha: text().notNull(),
    baseRef: text().notNull(),
    baseSha: text().notNull(),
    mergeBase: text(),
    /** When the forge was asked for these facts, so that an older answer never replaces a newer. */
    observedAt: createdAt(),
    /** Rises whenever an earlier verdict stops applying: a new head, base, merge base or rules. */
    revision: integer().notNull().default(1),
    /** The revision at which it got its present base and rules. */
    baseRevision: integer().notNull().default(1),
    /** When we learned of its present head and base. */
    headSeenAt: createdAt(),
    /** Set by `changePull` and cleared when its workflow reads it, so that the sweep can make up for a lost signal. */
    needsReconcile: boolean("unseen").notNull().default(false),
    /** Who approved all of its later fixes. */
    fixesApprovedBy: text(),
    /** Set while pre-merge checks apply, which makes a new title or description a new revision. */
    hasJudgedText: boolean().notNull().default(false),
    /** The last run that read the whole change. A re-review builds on it. */
    completeRunId: uuid(),
    /** The last commit whose findings were posted. */
    reviewedSha: text(),
    createdAt: createdAt(),
  },
  (table) => [
    unique().on(table.repositoryId, table.number),
    index().on(table.repositoryId, table.state, table.number),
    index().on(table.author),
    index().on(table.needsReconcile),
  ],
);

export const pullId = () =>
  uuid()
    .notNull()
    .references(() => pulls.id, CASCADE);

export const findings = pgTable(
  "findings",
  {
    pullId: pullId(),
    number: integer().notNull(),
    state: text().$type<FindingState>().notNull().default("open"),
    content: jsonb().$type<PlacedFinding>().notNull(),
    commentId: uuid(),
    dismissedBy: text(),
    dismissalReason: text(),
    /** The reasons of those who dismissed it once it was already dismissed. */
    laterDismissals: jsonb().$type<DismissalNote[]>().notNull().default([]),
    /** The commit whose review found it fixed. */
    fixedIn: text(),
    createdAt: createdAt(),
  },
  (table) => [primaryKey({ columns: [table.pullId, table.number] })],
);

/** The files of each reviewed pull request, by which related ones are found. */
export const pullFiles = pgTable(
  "pull_files",
  { pullId: pullId(), repositoryId: repositoryId(), path: text().notNull() },
  (table) => [primaryKey({ columns: [table.pullId, table.path] }), index().on(table.repositoryId, table.path)],
);

export type Pull = typeof pulls.$inferSelect;

/** What people with write access said: their reasons for dismissing findings, and what they asked to have remembered. */
export const learnings = pgTable(
  "learnings",
  {
    id: id(),
    position: bigserial({ mode: "number" }),
    repositoryId: repositoryId(),
    pullId: pullId(),
    /** Both are null for what a person asked to have remembered. */
    findingNumber: integer(),
    path: text(),
    text: text().notNull(),
    by: text().notNull(),
    createdAt: createdAt(),
  },
  (table) => [unique().on(table.pullId, table.findingNumber), index().on(table.repositoryId, table.position)],
);

const bytea = customType<{ data: Buffer }>({ dataType: () => "bytea" });

/** A pull request's own commits, so that its page outlives both the mirror and the remote's branch. */
export const savedChanges = pgTable("saved_changes", {
  pullId: pullId().primaryKey(),
  headSha: text().notNull(),
  /** What the pack builds on. */
  mergeBase: text().notNull(),
  /** A thin git pack. Null for a change that is too large to save. */
  pack: bytea(),
});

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
