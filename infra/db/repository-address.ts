import { and, eq, isNull } from "drizzle-orm";
import type { Db } from "./database.ts";
import { type Repository, repositories } from "./schema/repositories.ts";

/** Clears the old address's `problem`. Undefined if the repository has been removed meanwhile. */
export async function saveAddress(
  db: Db,
  id: string,
  address: Pick<Repository, "url" | "sealedUrl">,
): Promise<Repository | undefined> {
  const isThere = and(eq(repositories.id, id), isNull(repositories.removedAt));
  return (
    await db
      .update(repositories)
      .set({ ...address, problem: null })
      .where(isThere)
      .returning()
  )[0];
}
