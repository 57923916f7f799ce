import { bigserial, index, jsonb, pgTable, text, uuid } from "drizzle-orm/pg-core";
import type { EventAction, EventValues } from "../../../domain/events.ts";
import { createdAt } from "./columns.ts";
import { pulls } from "./pulls.ts";

/** The audit log. It names people and repositories as text, so that an entry outlives them. */
export const events = pgTable(
  "events",
  {
    id: bigserial({ mode: "number" }).primaryKey(),
    at: createdAt(),
    actor: text(),
    action: text().$type<EventAction>().notNull(),
    target: text().notNull(),
    before: jsonb().$type<EventValues>(),
    after: jsonb().$type<EventValues>(),
    /** Set for what belongs on a pull request's timeline. */
    pullId: uuid().references(() => pulls.id, { onDelete: "set null" }),
  },
  (table) => [index().on(table.pullId, table.id), index().on(table.action, table.id)],
);

export type EventRow = typeof events.$inferSelect;
