import { sql } from "drizzle-orm";
import {
  bigserial,
  boolean,
  check,
  index,
  integer,
  jsonb,
  pgTable,
  primaryKey,
  text,
  unique,
  uuid,
} from "drizzle-orm/pg-core";
import type { AuditPlan } from "../../../domain/audit/plan.ts";
import type { AuditReport } from "../../../domain/audit/report.ts";
import type { ApprovalDecision, FixOrder } from "../../../domain/fix/order.ts";
import type { Wait } from "../../../domain/outage.ts";
import type { Question } from "../../../domain/pull/intent.ts";
import type { TranscriptEntry } from "../../../domain/report.ts";
import type { AttemptKey, JailOutcome } from "../../../domain/review/outcome.ts";
import type { ReviewResult } from "../../../domain/review/result.ts";
import type { Snapshot } from "../../../domain/review/snapshot.ts";
import type { Failure, RunConfig, RunReason, RunState, TaskKind } from "../../../domain/run.ts";
import type { Usage } from "../../../domain/spend/budget.ts";
import { CASCADE, createdAt, id, moment } from "./columns.ts";
import { pulls } from "./pulls.ts";
import { repositoryId } from "./repositories.ts";

export const tasks = pgTable(
  "tasks",
  {
    id: id(),
    repositoryId: repositoryId(),
    number: integer().notNull(),
    kind: text().$type<TaskKind>().notNull(),
    pullId: uuid().references(() => pulls.id, CASCADE),
    /** The pull request that a fix task opened. */
    fixPullNumber: integer(),
    /** Null when Assay started it by itself. */
    createdBy: text(),
    /** Follows its runs, and is kept here so that lists can filter by it. */
    state: text().$type<RunState>().notNull().default("queued"),
    createdAt: createdAt(),
  },
  (table) => [
    unique().on(table.repositoryId, table.number),
    index().on(table.pullId),
    check("only_audits_lack_a_pull", sql`(kind = 'audit') = (pull_id is null)`),
    index().on(table.repositoryId, table.state, table.number),
    index().on(table.repositoryId, table.kind, table.number),
    index("fixes_by_age").on(table.createdAt, table.id).where(sql`kind = 'fix'`),
    index("fixes_by_creator").on(table.createdBy, table.createdAt, table.id).where(sql`kind = 'fix'`),
    index("audits_by_creator").on(table.createdBy, table.createdAt, table.id).where(sql`kind = 'audit'`),
    index("waiting_tasks").on(table.createdAt, table.id).where(sql`state = 'waiting'`),
  ],
);

export const runs = pgTable(
  "runs",
  {
    id: id(),
    taskId: uuid()
      .notNull()
      .references(() => tasks.id, CASCADE),
    number: integer().notNull(),
    reason: text().$type<RunReason>().notNull(),
    state: text().$type<RunState>().notNull().default("queued"),
    workflowId: text().notNull(),
    config: jsonb().$type<RunConfig>().notNull(),
    requestedBy: text(),
    revision: integer().notNull(),
    headSha: text().notNull(),
    baseSha: text().notNull(),
    fix: jsonb().$type<FixOrder>(),
    question: jsonb().$type<Question>(),
    decision: jsonb().$type<ApprovalDecision>(),
    /** When its patch last began to wait for approval. */
    waitingSince: moment(),
    /** A fix's commit. It is set just before the push, after which the run can no longer be cancelled. */
    commitSha: text(),
    /** The state that the fix was in when its pull request was last told of its tests. */
    reportedState: text().$type<RunState>(),
    /** The agent's summary, cleaned. */
    summary: text(),
    failure: jsonb().$type<Failure>(),
    /** The outage that holds the run up. It means nothing once the run has ended. */
    waitingFor: jsonb().$type<Wait>(),
    /** Set once the run has concluded. Until then the journal is the record. */
    usage: jsonb().$type<Usage>(),
    /** For an automatic run: when Assay learned of the push, or of a later change such as the end of a draft. */
    dueAt: moment(),
    createdAt: createdAt(),
    finishedAt: moment(),
    /** When retention removed its transcript. */
    prunedAt: moment(),
    /** Set once it has been added to `folded_runs`. */
    isFolded: boolean().notNull().default(false),
  },
  (table) => [
    unique().on(table.taskId, table.number),
    index().on(table.state),
    index().on(table.createdAt),
    index().on(table.prunedAt, table.finishedAt),
    index("unfolded_runs").on(table.finishedAt).where(sql`not is_folded`),
  ],
);

const runId = () => uuid().references(() => runs.id, CASCADE);

/** What passes between a run's activities and is too large or too private for a workflow's history. */
export const runData = pgTable("run_data", {
  runId: runId().primaryKey(),
  snapshot: jsonb().$type<Snapshot>(),
  result: jsonb().$type<ReviewResult>(),
});

/** What each of a run's jails came back with. */
export const outcomes = pgTable(
  "outcomes",
  {
    runId: runId().notNull(),
    part: text().$type<AttemptKey>().notNull(),
    outcome: jsonb().$type<JailOutcome>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.runId, table.part] })],
);

/** The built-in agent's conversation, turn by turn, from which another jail goes on. Deleted when the run ends. */
export const checkpoints = pgTable(
  "checkpoints",
  {
    id: bigserial({ mode: "number" }).primaryKey(),
    runId: runId().notNull(),
    part: text().$type<AttemptKey>().notNull(),
    /** JSON that only the agent reads. `jsonb` would refuse a NUL, and reorder the keys of a tool call. */
    entry: text().notNull(),
  },
  (table) => [index().on(table.runId, table.part)],
);

export const transcript = pgTable(
  "transcript",
  {
    id: bigserial({ mode: "number" }).primaryKey(),
    runId: runId().notNull(),
    stream: text().$type<TranscriptEntry["stream"]>().notNull(),
    text: text().notNull(),
  },
  (table) => [index().on(table.runId, table.id)],
);

export type Task = typeof tasks.$inferSelect;
export type Run = typeof runs.$inferSelect;

export const audits = pgTable("audits", {
  runId: uuid()
    .primaryKey()
    .references(() => runs.id, CASCADE),
  plan: jsonb().$type<AuditPlan>().notNull(),
  /** Null until the run ends, and for good if no model answered. */
  report: jsonb().$type<AuditReport>(),
});
