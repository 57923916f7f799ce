import { randomBytes } from "node:crypto";
import pg from "pg";
import { type Database, openDatabase } from "../../infra/db/database.ts";
import { postgresUrl } from "./stack.ts";

/** Runs one statement on a connection of its own, and returns the rows. */
export async function queryOnce(url: string, statement: string) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(statement)).rows;
  } finally {
    await client.end();
  }
}

/** A new, migrated database on the shared server. It goes when the server does. */
export async function freshDatabase(dump?: string): Promise<Database & { url: string }> {
  const name = `test_${randomBytes(8).toString("hex")}`;
  await queryOnce(postgresUrl, `create database ${name} template template0`);
  const url = new URL(postgresUrl);
  url.pathname = name;
  if (dump) await queryOnce(url.href, dump);
  return { ...(await openDatabase(url.href)), url: url.href };
}
