import { bigint, doublePrecision, numeric, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import type { RunState, TaskKind } from "../../../domain/run.ts";

/** Sums over the runs that are marked `isFolded`, so that metrics need not read them again. */
export const foldedRuns = pgTable(
  "folded_runs",
  {
    kind: text().$type<TaskKind>().notNull(),
    state: text().$type<RunState>().notNull(),
    /** The lowest bound of the duration histogram that these runs are within, or infinity. */
    bound: doublePrecision().notNull(),
    runs: bigint({ mode: "number" }).notNull(),
    requests: numeric().notNull(),
    tokens: numeric().notNull(),
    usd: numeric().notNull(),
    seconds: numeric().notNull(),
  },
  (table) => [primaryKey({ columns: [table.kind, table.state, table.bound] })],
);

/** How often a run was refused, by cause. Nothing else keeps count, since a refusal leaves no run behind. */
export const refusals = pgTable("refusals", {
  cause: text().primaryKey(),
  count: bigint({ mode: "number" }).notNull(),
});
