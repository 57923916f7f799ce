import { sql } from "drizzle-orm";
import { boolean, jsonb, pgTable, primaryKey, text, uniqueIndex, uuid } from "drizzle-orm/pg-core";
import type { Provider } from "../../../domain/providers.ts";
import type { CredentialRefusal } from "../../../domain/upstream/provider-failure.ts";
import { CASCADE, createdAt, id, moment } from "./columns.ts";

export const users = pgTable(
  "users",
  {
    id: id(),
    login: text().notNull(),
    kind: text().$type<"person" | "agent">().notNull(),
    name: text(),
    email: text(),
    /** ASSAY_ADMINS names more. */
    isAdmin: boolean().notNull().default(false),
    /** Who made an agent account, and may mint its tokens. */
    creatorId: uuid(),
    /** As their provider listed them when they last signed in. */
    groups: jsonb().$type<string[]>().notNull().default([]),
    /** Null for a login that was only given access, or a link. */
    signedInAt: moment(),
    disabledAt: moment(),
    createdAt: createdAt(),
  },
  (table) => [uniqueIndex("users_login").on(sql`lower(${table.login})`)],
);

export const userId = () => uuid().references(() => users.id, CASCADE);

/** What is stored of a model key, a person's or the company's. */
export const keyColumns = () => ({
  sealedKey: text().notNull(),
  workspaceId: text(),
  /** What the provider refused when the key was saved. */
  refusal: text().$type<CredentialRefusal>(),
  createdAt: createdAt(),
});

export const modelKeys = pgTable(
  "model_keys",
  {
    userId: userId().notNull(),
    provider: text().$type<Provider>().notNull(),
    ...keyColumns(),
  },
  (table) => [primaryKey({ columns: [table.userId, table.provider] })],
);

export type User = typeof users.$inferSelect;
