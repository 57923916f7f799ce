import type { Db } from "./database.ts";
import { only } from "./only.ts";
import { installation } from "./schema/credentials.ts";

/** Stores the check unless one is stored, and returns the one that is. */
export async function ensureKeyCheck(db: Db, keyCheck: string): Promise<string> {
  await db.insert(installation).values({ keyCheck }).onConflictDoNothing();
  return only(await db.select().from(installation)).keyCheck;
}

export async function savePublicUrl(db: Db, publicUrl: string): Promise<void> {
  await db.update(installation).set({ publicUrl });
}

export async function findPublicUrl(db: Db): Promise<string | null> {
  const [row] = await db.select().from(installation);
  return row?.publicUrl ?? null;
}
