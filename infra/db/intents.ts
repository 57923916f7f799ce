import { and, eq, isNull } from "drizzle-orm";
import type { IntentAnswer } from "../../domain/pull/intent.ts";
import type { Db } from "./database.ts";
import { only } from "./database.ts";
import { type IntentRow, intents } from "./schema/pulls.ts";

const isPending = isNull(intents.answer);

/** Call it in `changePull`. */
export async function addIntent(tx: Db, row: typeof intents.$inferInsert): Promise<IntentRow> {
  return only(await tx.insert(intents).values(row).returning());
}

export async function findIntent(db: Db, id: string): Promise<IntentRow | undefined> {
  return (await db.select().from(intents).where(eq(intents.id, id)))[0];
}

export async function findPendingIntent(db: Db, id: string): Promise<IntentRow | undefined> {
  const row = await findIntent(db, id);
  return row?.answer ? undefined : row;
}

/** Oldest first. */
export function listPendingIntents(db: Db, pullId: string): Promise<IntentRow[]> {
  return db
    .select()
    .from(intents)
    .where(and(eq(intents.pullId, pullId), isPending))
    .orderBy(intents.createdAt);
}

export async function answerIntent(db: Db, id: string, answer: IntentAnswer): Promise<void> {
  await db.update(intents).set({ answer }).where(eq(intents.id, id));
}

/** False if it has been answered. */
export async function deletePendingIntent(db: Db, id: string): Promise<boolean> {
  return (
    (
      await db
        .delete(intents)
        .where(and(eq(intents.id, id), isPending))
        .returning()
    ).length > 0
  );
}
