import { sql } from "drizzle-orm";
import {
  boolean,
  customType,
  doublePrecision,
  index,
  integer,
  jsonb,
  pgTable,
  primaryKey,
  text,
  uniqueIndex,
  uuid,
} from "drizzle-orm/pg-core";
import type { Permission } from "../../../domain/access.ts";
import type { OwnSettings } from "../../../domain/inheritance/configuration.ts";
import type { Versions } from "../../../domain/inheritance/versions.ts";
import { type Settings, settingsSchema } from "../../../domain/settings.ts";
import { userId, users } from "./accounts.ts";
import { CASCADE, createdAt, id, moment } from "./columns.ts";
import { connections } from "./connections.ts";

/** A setting that is newer than the row takes its default. */
const settingsColumn = customType<{ data: Settings; driverData: unknown }>({
  dataType: () => "jsonb",
  toDriver: (settings) => JSON.stringify(settings),
  fromDriver: (stored) => Object.assign(settingsSchema.parse({}), stored),
});

/** A `Configuration`. `settings` stay when reviews are turned off, and are null until they are first saved or inherited. */
const reviewSettings = () => ({
  enabled: boolean().notNull().default(false),
  settings: settingsColumn(),
  payerId: uuid().references(() => users.id),
  instancePays: boolean().notNull().default(false),
  ownSettings: jsonb().$type<OwnSettings>(),
  versions: jsonb().$type<Versions>().notNull().default({}),
  /** A fingerprint of the settings that Temporal last heard of. */
  announced: text(),
});

export const repositories = pgTable(
  "repositories",
  {
    id: id(),
    owner: text().notNull(),
    name: text().notNull(),
    /** Starts the ids of its workflows. It is `owner/name` as added, and outlives a renaming. */
    slug: text().notNull().unique(),
    /** "git", or a key of `FORGES`. */
    forge: text().notNull(),
    /** Without credentials. */
    url: text().notNull(),
    /** The whole address, when it holds credentials. */
    sealedUrl: text(),
    /** These two are null for plain git. */
    connectionId: uuid().references(() => connections.id),
    forgeId: text(),
    installationId: text(),
    /** Set while the GitHub App is not installed on it. It is then hidden, and nothing runs. */
    removedAt: moment(),
    /** Its pull requests and comments have been read up to here. */
    caughtUpAt: moment(),
    catchUpDueAt: createdAt(),
    ...reviewSettings(),
    /** Why the forge could not be reached when it was last tried, with the fix. */
    problem: text(),
    lastPullNumber: integer().notNull().default(0),
    lastTaskNumber: integer().notNull().default(0),
    createdAt: createdAt(),
  },
  (table) => [
    uniqueIndex("repositories_full_name")
      .on(sql`lower(${table.owner})`, sql`lower(${table.name})`)
      .where(sql`removed_at is null`),
    uniqueIndex().on(table.connectionId, table.forgeId),
  ],
);

export const repositoryId = () =>
  uuid()
    .notNull()
    .references(() => repositories.id, CASCADE);

export const collaborators = pgTable(
  "collaborators",
  {
    repositoryId: repositoryId(),
    userId: userId().notNull(),
    permission: text().$type<Permission>().notNull(),
    /** For an agent: what its creator held here when it was given access. If they fall below that, so does the agent. */
    creatorPermission: text().$type<Permission>(),
  },
  (table) => [primaryKey({ columns: [table.repositoryId, table.userId] }), index().on(table.userId)],
);

/** At most one row: what repositories inherit, and the cap over all of them. */
export const instanceSettings = pgTable("instance_settings", {
  id: integer().primaryKey().default(1),
  ...reviewSettings(),
  usdPerDay: doublePrecision(),
});

export type Repository = typeof repositories.$inferSelect;
