import { and, desc, eq, lt } from "drizzle-orm";
import { SESSION_MS } from "./credentials.ts";
import type { Db } from "./database.ts";
import { formSubmissions } from "./schema/submissions.ts";

/** False if it is already there. A submission is remembered for as long as a session lasts. */
export async function addSubmission(db: Db, values: typeof formSubmissions.$inferInsert): Promise<boolean> {
  const isOld = lt(formSubmissions.createdAt, new Date(Date.now() - SESSION_MS));
  await db.delete(formSubmissions).where(and(eq(formSubmissions.userId, values.userId), isOld));
  const added = await db.insert(formSubmissions).values(values).onConflictDoNothing().returning();
  return added.length > 0;
}

export async function removeSubmission(db: Db, key: string): Promise<void> {
  await db.delete(formSubmissions).where(eq(formSubmissions.key, key));
}

export async function findLatestSubmission(db: Db, userId: string) {
  const [latest] = await db
    .select()
    .from(formSubmissions)
    .where(eq(formSubmissions.userId, userId))
    .orderBy(desc(formSubmissions.createdAt))
    .limit(1);
  return latest;
}
