import { and, eq, notInArray } from "drizzle-orm";
import type { AttemptKey } from "../../domain/review/outcome.ts";
import type { Db } from "./database.ts";
import { unlessGrantClosed } from "./journal.ts";
import { bookings } from "./schema/spend.ts";
import { checkpoints } from "./schema/tasks.ts";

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
