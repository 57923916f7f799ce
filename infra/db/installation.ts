import { rmSync } from "node:fs";
import { sql } from "drizzle-orm";
import { UserError } from "../../domain/errors.ts";
import type { MasterKey } from "../secrets/master-key.ts";
import { Secrets, secretPlaces } from "../secrets/secrets.ts";
import type { Db } from "./database.ts";
import { only } from "./database.ts";
import { installation } from "./schema/credentials.ts";

/** Refuses any key but the one that the database's secrets are sealed under. A new database takes the first key. */
export async function verifyMasterKey(db: Db, { bytes, source, isGenerated }: MasterKey): Promise<Secrets> {
  const secrets = new Secrets(bytes);
  const keyCheck = secrets.seal("assay", secretPlaces.keyCheck);
  await db.insert(installation).values({ keyCheck }).onConflictDoNothing();
  const stored = only(await db.select().from(installation)).keyCheck;
  try {
    secrets.open(stored, secretPlaces.keyCheck);
  } catch {
    // Left in the home, it would pass for the real key in every later backup.
    if (isGenerated) rmSync(source, { force: true });
    const fault = isGenerated
      ? `${source} is missing, and so is the key`
      : `The master key in ${source} is not the one`;
    throw new UserError(
      `${fault} that this database's secrets are sealed under. Set ASSAY_MASTER_KEY to that key, or restore its file.`,
    );
  }
  return secrets;
}

/** False for a database that Assay has never started on, which may have no tables. */
export async function isInstalled(db: Db): Promise<boolean> {
  const { rows } = await db.execute(sql`select to_regclass('installation') as found`);
  return Boolean(rows[0]?.found) && (await db.$count(installation)) > 0;
}

export async function savePublicUrl(db: Db, publicUrl: string): Promise<void> {
  await db.update(installation).set({ publicUrl });
}

export async function findPublicUrl(db: Db): Promise<string | null> {
  const [row] = await db.select().from(installation);
  return row?.publicUrl ?? null;
}
