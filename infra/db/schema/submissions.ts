import { index, pgTable, text } from "drizzle-orm/pg-core";
import { userId } from "./accounts.ts";
import { createdAt } from "./columns.ts";

/** The forms that pages have acted on, as fingerprints, so that none is acted on twice unasked. */
export const formSubmissions = pgTable(
  "form_submissions",
  {
    /** Of the content, and of the showing of the page from which it was sent. */
    key: text().primaryKey(),
    userId: userId().notNull(),
    content: text().notNull(),
    createdAt: createdAt(),
  },
  (table) => [index().on(table.userId, table.createdAt)],
);
