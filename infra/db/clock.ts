import { type SQL, sql } from "drizzle-orm";
import type { Db } from "./database.ts";

/** The one clock that all of our machines share. */
export async function databaseTime(db: Db): Promise<Date> {
  const { rows } = await db.execute(sql`select floor(extract(epoch from clock_timestamp()) * 1000) as ms`);
  return new Date(Number(rows[0]?.ms));
}

export function fromNow(ms: number): SQL {
  return sql`now() + ${ms} * interval '1 millisecond'`;
}
