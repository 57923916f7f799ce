import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type SQL, sql } from "drizzle-orm";
import { drizzle, type NodePgQueryResultHKT } from "drizzle-orm/node-postgres";
import { migrate } from "drizzle-orm/node-postgres/migrator";
import type { PgDatabase } from "drizzle-orm/pg-core";
import type pg from "pg";
import { messageOf, UserError, withoutQueryData } from "../../domain/errors.ts";
import { packageRoot } from "../system/files.ts";
import { openPool, queriesOn } from "./pool.ts";

/** A pool or a transaction. */
export type Db = PgDatabase<NodePgQueryResultHKT>;

export interface Database {
  db: Db;
  close(): Promise<void>;
}

const MIGRATION_LOCK = 0x61737361;
/** A query may wait for a lock for ever. Its connection then ends with the process. */
const CLOSE_LIMIT_MS = 3000;

/** Connects and applies any missing migrations. */
export async function openDatabase(url: string): Promise<Database> {
  const pool = openPool(url);
  try {
    await applyMigrations(pool);
  } catch (error) {
    await pool.end();
    throw error;
  }
  return {
    db: queriesOn(pool),
    close: () => Promise.race([pool.end(), sleep(CLOSE_LIMIT_MS, undefined, { ref: false })]),
  };
}

async function applyMigrations(pool: pg.Pool): Promise<void> {
  const client = await pool.connect();
  try {
    await client.query("select pg_advisory_lock($1)", [MIGRATION_LOCK]);
    await migrate(drizzle(client), { migrationsFolder: join(packageRoot, "infra/db/migrations") });
  } finally {
    // Ending the session releases the lock.
    client.release(true);
  }
}

/** Creates an empty database on the server and drops it afterwards. One that a killed command left is replaced. */
export async function withTemporaryDatabase<T>(
  serverUrl: string,
  name: string,
  use: (url: string) => Promise<T>,
): Promise<T> {
  const { db, close } = await openDatabase(serverUrl);
  const drop = () => db.execute(sql`drop database if exists ${sql.identifier(name)} with (force)`);
  try {
    await drop();
    await db.execute(sql`create database ${sql.identifier(name)} template template0`);
    const url = new URL(serverUrl);
    url.pathname = name;
    return await use(url.href).finally(drop);
  } finally {
    await close();
  }
}

/** The one clock that all of our machines share. */
export async function databaseTime(db: Db): Promise<Date> {
  const { rows } = await db.execute(sql`select floor(extract(epoch from clock_timestamp()) * 1000) as ms`);
  return new Date(Number(rows[0]?.ms));
}

export function fromNow(ms: number): SQL {
  return sql`now() + ${ms} * interval '1 millisecond'`;
}

/** Opens the service's database, with errors that an operator can act on. */
export async function connectDatabase(url: string): Promise<Database> {
  if (!/^postgres(ql)?:\/\//i.test(url)) {
    throw new UserError("DATABASE_URL must be a PostgreSQL address, such as postgres://user:password@host/assay.");
  }
  return openDatabase(url).catch((error) => {
    const cause = error instanceof AggregateError ? error.errors[0] : withoutQueryData(error);
    throw new UserError(`Cannot open the database (${messageOf(cause)}). Check DATABASE_URL and the server.`);
  });
}

/** The row of a query that always yields one. */
export function only<T>(rows: T[]): T {
  const [row] = rows;
  if (row === undefined) throw new Error("A query that should yield one row yielded none");
  return row;
}
