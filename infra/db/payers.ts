import { and, eq, isNull } from "drizzle-orm";
import type { Db } from "./database.ts";
import { type Repository, repositories } from "./schema/repositories.ts";

/** The repositories whose reviews are on, and use this person's own key. */
export function listRepositoriesPaidBy(db: Db, userId: string): Promise<Repository[]> {
  return db
    .select()
    .from(repositories)
    .where(and(eq(repositories.payerId, userId), eq(repositories.enabled, true), isNull(repositories.removedAt)))
    .orderBy(repositories.slug);
}
