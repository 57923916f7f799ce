import { and, eq, inArray, type SQL, sql } from "drizzle-orm";
import type { Check } from "../../domain/check.ts";
import type { Db } from "./database.ts";
import { checks } from "./schema/postings.ts";
import { type Pull, pulls } from "./schema/pulls.ts";

type CheckRow = typeof checks.$inferSelect;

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

export async function dropOverride(db: Db, pullId: string, sha: string): Promise<void> {
  await db
    .update(checks)
    .set({ override: null })
    .where(and(eq(checks.pullId, pullId), eq(checks.sha, sha)));
}

export function listChecks(db: Db, pullId: string): Promise<CheckRow[]> {
  return db.select().from(checks).where(eq(checks.pullId, pullId));
}

/**
 * Records what the forge shows on a commit, or null while a write is under way, whose outcome may stay unknown.
 * Whatever else other pull requests published on that commit has been overwritten, and is cleared.
 */
export async function savePublishedCheck(db: Db, pull: Pull, sha: string, published: Check | null): Promise<void> {
  await db
    .update(checks)
    .set({ published })
    .where(and(eq(checks.pullId, pull.id), eq(checks.sha, sha)));
  if (!published) return;
  const ofRepository = db.select({ id: pulls.id }).from(pulls).where(eq(pulls.repositoryId, pull.repositoryId));
  const isOverwritten = sql`${checks.published} <> ${JSON.stringify(published)}::jsonb`;
  await db
    .update(checks)
    .set({ published: null })
    .where(and(eq(checks.sha, sha), inArray(checks.pullId, ofRepository), isOverwritten));
}
