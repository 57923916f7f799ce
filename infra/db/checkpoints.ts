import { and, eq, notInArray } from "drizzle-orm";
import type { AttemptKey } from "../../domain/review/outcome.ts";
import type { Db } from "./database.ts";
import { unlessGrantClosed } from "./journal.ts";
import { bookings } from "./schema/spend.ts";
import { checkpoints } from "./schema/tasks.ts";

export interface CheckpointLog {
  /** What earlier jails of this attempt saved, oldest first. */
  entries: string[];
  /** Does nothing once the grant is closed, so a worker that was presumed dead cannot write among its replacement's. */
  add(entry: string): Promise<void>;
}

export async function openCheckpoints(
  db: Db,
  grantId: string,
  runId: string,
  part: AttemptKey,
): Promise<CheckpointLog> {
  const rows = await db
    .select({ entry: checkpoints.entry })
    .from(checkpoints)
    .where(and(eq(checkpoints.runId, runId), eq(checkpoints.part, part)))
    .orderBy(checkpoints.id);
  return {
    entries: rows.map(({ entry }) => entry),
    add: (entry) => unlessGrantClosed(db, grantId, (tx) => tx.insert(checkpoints).values({ runId, part, entry })),
  };
}

export async function deleteCheckpoints(db: Db, runId: string): Promise<void> {
  await db.delete(checkpoints).where(eq(checkpoints.runId, runId));
}

export interface PausedJail {
  runId: string;
  part: AttemptKey;
  grantId: string;
  /** The sequence numbers of the requests that stay in the journal. */
  counted: number[];
  /** For the next jail, as checkpoints. */
  entries: string[];
}

/** Takes the requests that an outage failed out of the journal. Does nothing once the grant is closed, as its usage is then final. */
export function pauseJail(db: Db, { runId, part, grantId, counted, entries }: PausedJail): Promise<void> {
  return unlessGrantClosed(db, grantId, async (tx) => {
    await tx.delete(bookings).where(and(eq(bookings.grantId, grantId), notInArray(bookings.sequence, counted)));
    for (const entry of entries) await tx.insert(checkpoints).values({ runId, part, entry });
  });
}
