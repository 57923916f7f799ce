import { bigserial, index, integer, pgTable, text, unique } from "drizzle-orm/pg-core";
import { createdAt, id } from "./columns.ts";
import { pullId } from "./pulls.ts";
import { repositoryId } from "./repositories.ts";

/** The reasons that people with write access gave for dismissing findings. */
export const learnings = pgTable(
  "learnings",
  {
    id: id(),
    position: bigserial({ mode: "number" }),
    repositoryId: repositoryId(),
    pullId: pullId(),
    findingNumber: integer().notNull(),
    path: text().notNull(),
    text: text().notNull(),
    by: text().notNull(),
    createdAt: createdAt(),
  },
  (table) => [unique().on(table.pullId, table.findingNumber), index().on(table.repositoryId, table.position)],
);
