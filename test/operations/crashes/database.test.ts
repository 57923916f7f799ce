import { tmpdir } from "node:os";
import { expect, test } from "@jest/globals";
import { MockActivityEnvironment } from "@temporalio/testing";
import { DefaultLogger } from "@temporalio/worker";
import { sql } from "drizzle-orm";
import { waitForDatabase } from "../../../activities/support/outages.ts";
import { databaseTime } from "../../../infra/db/database.ts";
import { openPool, queriesOn } from "../../../infra/db/pool.ts";
import { freshDatabase, queryOnce } from "../../support/database.ts";
import { postgresUrl } from "../../support/stack.ts";

test("a connection that breaks before its transaction begins goes back to the pool", async () => {
  const pool = openPool(postgresUrl);
  const db = queriesOn(pool);
  pool.once("acquire", (client) => client.connection.stream.destroy());
  await expect(db.transaction(databaseTime)).rejects.toThrow();
  expect(pool.totalCount).toBe(0);
  expect(await db.transaction(databaseTime)).toBeInstanceOf(Date);
  await pool.end();
});

test("a frozen transaction loses its locks, and cannot commit when it wakes", async () => {
  const pool = openPool(postgresUrl, 3000);
  const lock = "select pg_advisory_xact_lock(7411)";
  let rival: unknown;
  const frozen = queriesOn(pool).transaction(async (tx) => {
    await tx.execute(sql.raw(lock));
    rival = await queryOnce(postgresUrl, lock);
  });
  await expect(frozen).rejects.toThrow();
  expect(rival).toHaveLength(1);
  await pool.end();
});

test("an activity that an outage broke reports its failure only once the database is back", async () => {
  const database = await freshDatabase();
  const name = new URL(database.url).pathname.slice(1);
  const allow = (isAllowed: boolean) => queryOnce(postgresUrl, `alter database ${name} allow_connections ${isAllowed}`);
  const events: string[] = [];
  let noteFailure: () => void;
  const hasFailed = new Promise<void>((resolve) => {
    noteFailure = resolve;
  });
  const services = { db: database.db, config: { home: tmpdir() } };
  const { step } = waitForDatabase({ step: () => databaseTime(database.db).finally(noteFailure) }, services);

  await allow(false);
  const attempt = new MockActivityEnvironment({}, { logger: new DefaultLogger("ERROR") })
    .run(step)
    .catch((error) => events.push(error instanceof TypeError ? error.message : "reported"));
  await hasFailed;
  await expect(databaseTime(database.db)).rejects.toThrow();
  events.push("back");
  await allow(true);
  await attempt;
  expect(events).toEqual(["back", "reported"]);
  await database.close();
});
