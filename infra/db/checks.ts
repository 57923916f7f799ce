import { and, eq, type SQL, sql } from "drizzle-orm";
import type { Check } from "../../domain/check.ts";
import type { Db } from "./database.ts";
import { checks } from "./schema/postings.ts";

export type CheckRow = typeof checks.$inferSelect;

export async function findCheck(db: Db, pullId: string, sha: string): Promise<CheckRow | undefined> {
  const [row] = await db
    .select()
    .from(checks)
    .where(and(eq(checks.pullId, pullId), eq(checks.sha, sha)));
  return row;
}

export async function saveCheck(
  db: Db,
  pullId: string,
  sha: string,
  check: Check,
  verdictRunId: string | null = null,
): Promise<void> {
  await db
    .insert(checks)
    .values({ pullId, sha, check, verdictRunId })
    .onConflictDoUpdate({ target: [checks.pullId, checks.sha], set: { check, verdictRunId } });
}

/** Takes away verdicts and overrides. */
export async function resetChecks(db: Db, which: SQL | undefined, check: Check): Promise<void> {
  await db.update(checks).set({ check, verdictRunId: null, override: null }).where(which);
}

export async function dropOverrideBefore(db: Db, pullId: string, sha: string, time: Date): Promise<void> {
  const isOlder = sql`(${checks.override} ->> 'at')::timestamptz < ${time.toISOString()}`;
  await db
    .update(checks)
    .set({ override: null })
    .where(and(eq(checks.pullId, pullId), eq(checks.sha, sha), isOlder));
}
