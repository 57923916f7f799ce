import { bigint, pgTable, text } from "drizzle-orm/pg-core";

/** How often a run was refused, by cause. Nothing else keeps count, since a refusal leaves no run behind. */
export const refusals = pgTable("refusals", {
  cause: text().primaryKey(),
  count: bigint({ mode: "number" }).notNull(),
});
