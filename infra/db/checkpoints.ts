import { and, eq } from "drizzle-orm";
import type { AttemptKey } from "../../domain/review/outcome.ts";
import type { Db } from "./database.ts";
import { unlessGrantClosed } from "./journal.ts";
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
