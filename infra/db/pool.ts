import { hostname } from "node:os";
import { drizzle, type NodePgQueryResultHKT } from "drizzle-orm/node-postgres";
import type { PgDatabase } from "drizzle-orm/pg-core";
import pg from "pg";

const OPTIONS = { casing: "snake_case" } as const;

/** PostgreSQL ends a transaction that is silent for `idleMs`, or a frozen worker would keep its locks from all others. */
export function openPool(url: string, idleMs = 30_000): pg.Pool {
  const pool = new pg.Pool({
    connectionString: url,
    // One connection stays, under this name, so that the database knows who is running.
    application_name: `assay ${process.pid} on ${hostname()}`,
    min: 1,
    allowExitOnIdle: true,
    max: 20,
    connectionTimeoutMillis: 30_000,
    // Without probes, a query to a machine that has vanished would wait for ever.
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    async onConnect(client) {
      // A broken connection is replaced by the pool, and its query rejects; without listeners it would end the process.
      client.on("error", () => {});
      await client.query(`set idle_in_transaction_session_timeout = ${idleMs}`);
    },
  });
  return pool.on("error", () => {});
}

export function queriesOn(pool: pg.Pool): PgDatabase<NodePgQueryResultHKT> {
  const db = drizzle(pool, OPTIONS);
  // Drizzle never gives back a connection whose `begin` fails, so each restart of PostgreSQL would shrink the pool.
  db.transaction = async (work, config) => {
    const client = await pool.connect();
    try {
      return await drizzle(client, OPTIONS).transaction(work, config);
    } finally {
      client.release();
    }
  };
  return db;
}
