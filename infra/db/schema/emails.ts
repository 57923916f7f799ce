import { bigserial, index, pgTable, text } from "drizzle-orm/pg-core";
import { userId } from "./accounts.ts";
import { createdAt, moment } from "./columns.ts";

export const emails = pgTable(
  "emails",
  {
    id: bigserial({ mode: "number" }).primaryKey(),
    messageId: text().notNull().unique(),
    userId: userId().notNull(),
    kind: text().$type<"review_limit_reached">().notNull(),
    subject: text().notNull(),
    body: text().notNull(),
    createdAt: createdAt(),
    /** Null while it has only been listed in the app. */
    sentAt: moment(),
  },
  (table) => [index().on(table.userId, table.id)],
);
