import { sql } from "drizzle-orm";
import { pgTable, primaryKey, text, uniqueIndex, uuid } from "drizzle-orm/pg-core";
import type { AccessGrant } from "../../../domain/access-grants.ts";
import { userId } from "./accounts.ts";
import { CASCADE, moment } from "./columns.ts";
import { repositories } from "./repositories.ts";

/** Who a person is to GitHub or to an OpenID Connect provider. An account is bound to at most one. */
export const identities = pgTable(
  "identities",
  {
    /** For a forge, the `url` of its connections. */
    issuer: text().notNull(),
    /** For a forge, its id of the user. */
    subject: text().notNull(),
    /** Their name at the issuer when they last signed in. */
    login: text().notNull(),
    userId: userId().notNull().unique(),
    /** When the issuer last said who they are, and in which groups. */
    confirmedAt: moment().notNull().defaultNow(),
  },
  (table) => [primaryKey({ columns: [table.issuer, table.subject] })],
);

export const accessGrants = pgTable(
  "access_grants",
  {
    repositoryId: uuid().references(() => repositories.id, CASCADE),
    group: text(),
    permission: text().$type<AccessGrant["permission"]>().notNull(),
  },
  (table) => [
    uniqueIndex("access_grants_key").on(
      sql`coalesce(${table.repositoryId}::text, '')`,
      sql`coalesce(${table.group}, '')`,
    ),
  ],
);
