import { sql } from "drizzle-orm";
import {
  bigint,
  boolean,
  doublePrecision,
  index,
  integer,
  pgTable,
  primaryKey,
  text,
  timestamp,
} from "drizzle-orm/pg-core";

/** One jail's permission to call a model. Once it is closed, nothing more can be booked on it. */
export const grants = pgTable(
  "grants",
  {
    id: text().primaryKey(),
    runId: text().notNull(),
    /** Set for a jail whose model is not the run's, as in an audit. Retention keeps such a run's journal. */
    model: text(),
    closed: boolean().notNull().default(false),
    createdAt: timestamp({ withTimezone: true }).notNull().defaultNow(),
  },
  (table) => [index().on(table.runId), index("grants_with_a_model").on(table.runId).where(sql`model is not null`)],
);

/** One row per counted request: its booking at first, its charge once settled. */
export const bookings = pgTable(
  "bookings",
  {
    grantId: text()
      .notNull()
      .references(() => grants.id, { onDelete: "cascade" }),
    sequence: integer().notNull(),
    tokens: bigint({ mode: "number" }).notNull(),
    usd: doublePrecision(),
    settled: boolean().notNull().default(false),
  },
  (table) => [primaryKey({ columns: [table.grantId, table.sequence] })],
);
