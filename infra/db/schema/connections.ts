import { sql } from "drizzle-orm";
import { index, jsonb, pgTable, text, unique, uuid } from "drizzle-orm/pg-core";
import type { ForgeEvent } from "../../../domain/forge-events.ts";
import { users } from "./accounts.ts";
import { CASCADE, createdAt, id, moment } from "./columns.ts";

/** One account or App on one forge. */
export const connections = pgTable("connections", {
  id: id(),
  /** A key of `FORGES`. */
  forge: text().notNull(),
  url: text().notNull(),
  /** Our own account there. */
  login: text().notNull(),
  sealedCredentials: text().notNull(),
  sealedWebhookSecret: text().notNull(),
  /** A GitHub App's client id and secret, when people may sign in through it. */
  sealedOauth: text(),
  creatorId: uuid()
    .notNull()
    .references(() => users.id),
  /** When a GitHub App's repositories were last listed, so that an older list never replaces a newer. */
  listedAt: moment(),
  /** A GitHub App's deliveries have been searched for lost ones up to here. */
  recoveredAt: createdAt(),
  catchUpDueAt: createdAt(),
  createdAt: createdAt(),
});

export const deliveries = pgTable(
  "deliveries",
  {
    id: id(),
    connectionId: uuid()
      .notNull()
      .references(() => connections.id, CASCADE),
    /** The forge's id, which a repeat shares. */
    key: text().notNull(),
    events: jsonb().$type<ForgeEvent[]>().notNull(),
    /** When the sweep may start it again. Null once it has been acted on. */
    dueAt: moment().defaultNow(),
    createdAt: createdAt(),
  },
  (table) => [
    unique().on(table.connectionId, table.key),
    index().on(table.connectionId, table.createdAt),
    index().on(table.dueAt).where(sql`due_at is not null`),
  ],
);

export type ConnectionRow = typeof connections.$inferSelect;
export type WebhookDelivery = typeof deliveries.$inferSelect;
