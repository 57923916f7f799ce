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
    closed: boolean().notNull().default(false),
    createdAt: timestamp({ withTimezone: true }).notNull().defaultNow(),
  },
  (table) => [index().on(table.runId)],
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
