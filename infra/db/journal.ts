import { setImmediate } from "node:timers/promises";
import { and, eq, inArray, not, type SQL, sql } from "drizzle-orm";
import { dollarsOf, NO_USAGE, type Usage } from "../../domain/spend/budget.ts";
import type { MeterEntry } from "../../domain/spend/meter.ts";
import type { Db } from "./database.ts";
import { bookings, grants } from "./schema/spend.ts";

export interface Journal {
  /** Queues an entry, in place of any earlier one for the same request. */
  add(entry: MeterEntry): void;
  /** Resolves once all that was added is durable, or with false if the grant is closed. A failed write stays queued. */
  commit(): Promise<boolean>;
}

/** Null if the grant was ever opened or closed before, so that it serves one proxy only. */
export async function openGrant(
  db: Db,
  grantId: string,
  runId: string,
  model?: string | null,
): Promise<Journal | null> {
  const created = await db.insert(grants).values({ id: grantId, runId, model }).onConflictDoNothing().returning();
  return created.length === 0 ? null : groupCommits(entryWriter(db, grantId));
}

/** Waits for any write under way and bars all later ones, so that every call returns the same usage. */
export async function closeGrant(db: Db, grantId: string, runId: string): Promise<Usage> {
  await db
    .insert(grants)
    .values({ id: grantId, runId, closed: true })
    .onConflictDoUpdate({ target: grants.id, set: { closed: true } });
  return usageOf(db, eq(grants.id, grantId));
}

export function runUsage(db: Db, runId: string): Promise<Usage> {
  return usageOf(db, eq(grants.runId, runId));
}

/** The runs with their usage. One that has not concluded shows what its journal holds so far. */
export async function withUsage<Row extends { id: string; usage: Usage | null }>(db: Db, runs: Row[]) {
  const unfinished = runs.flatMap(({ id, usage }) => (usage ? [] : [id]));
  const sofar = await usageByRun(db, inArray(grants.runId, unfinished));
  return runs.map((run) => ({ ...run, usage: run.usage ?? sofar.get(run.id) ?? NO_USAGE }));
}

async function usageOf(db: Db, ofOneRun: SQL): Promise<Usage> {
  const [usage = NO_USAGE] = (await usageByRun(db, ofOneRun)).values();
  return usage;
}

async function usageByRun(db: Db, which: SQL): Promise<Map<string, Usage>> {
  const rows = await db
    .select({
      runId: grants.runId,
      requests: sql`count(*)`.mapWith(Number),
      tokens: sql`sum(${bookings.tokens})`.mapWith(Number),
      // A sum of floats would depend on the order of the rows.
      usd: sql`coalesce(sum(${bookings.usd}::numeric), 0)`.mapWith(Number),
      unpriced: sql`count(*) - count(${bookings.usd})`.mapWith(Number),
    })
    .from(bookings)
    .innerJoin(grants, eq(grants.id, bookings.grantId))
    .where(which)
    .groupBy(grants.runId);
  return new Map(
    rows.map(({ runId, usd, unpriced, ...sums }) => [runId, { ...sums, ...dollarsOf(usd, unpriced > 0) }]),
  );
}

/** The share lock makes this and `closeGrant` take turns. A late copy of a booking never undoes its settlement. */
function entryWriter(db: Db, grantId: string): (entries: MeterEntry[]) => Promise<boolean> {
  const isOpen = and(eq(grants.id, grantId), not(grants.closed));
  const open = db.$with("open").as(db.select({ id: grants.id }).from(grants).where(isOpen).for("share"));
  const written = db.$with("written").as(
    db
      .insert(bookings)
      .select(sql`select open.id, entry.* from open, json_to_recordset(${sql.placeholder("entries")}::json)
        as entry(sequence integer, tokens bigint, usd double precision, settled boolean)`)
      .onConflictDoUpdate({
        target: [bookings.grantId, bookings.sequence],
        set: { tokens: sql`excluded.tokens`, usd: sql`excluded.usd`, settled: sql`excluded.settled` },
        setWhere: not(bookings.settled),
      }),
  );
  // Named, so that PostgreSQL plans it once for each connection. Planning takes longer than the write.
  const statement = db.with(open, written).select().from(open).prepare("write_entries");
  return async (entries) => (await statement.execute({ entries: JSON.stringify(entries) })).length > 0;
}

/** One write at a time, each taking all that is queued. So a booking is never durable before the refund it relies on. */
function groupCommits(write: (entries: MeterEntry[]) => Promise<boolean>): Journal {
  const queued = new Map<number, MeterEntry>();
  let open = true;
  let latest: Promise<unknown> = Promise.resolve();
  let next: Promise<boolean> | null = null;

  async function writeQueued(): Promise<boolean> {
    next = null;
    const entries = [...queued.values()];
    if (open && entries.length > 0) open = await write(entries);
    for (const entry of entries) if (queued.get(entry.sequence) === entry) queued.delete(entry.sequence);
    return open;
  }

  return {
    add: (entry) => void queued.set(entry.sequence, entry),
    commit() {
      // Waiting out this turn of the event loop lets requests that arrived together share the write.
      next ??= latest.then(() => setImmediate()).then(writeQueued);
      latest = next.catch(() => {});
      return next;
    },
  };
}

export async function closeGrantsOf(db: Db, runId: string): Promise<void> {
  await db.update(grants).set({ closed: true }).where(eq(grants.runId, runId));
}

/** Runs `write` in a transaction during which the grant cannot close. Does nothing if it is closed already. */
export function unlessGrantClosed(db: Db, grantId: string, write: (tx: Db) => Promise<unknown>): Promise<void> {
  return db.transaction(async (tx) => {
    const [grant] = await tx.select().from(grants).where(eq(grants.id, grantId)).for("share");
    if (!grant?.closed) await write(tx);
  });
}
