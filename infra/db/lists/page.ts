import { type Column, type SQL, sql } from "drizzle-orm";

/** `cursor` is the sort key of the last row that the caller has. */
export interface PageRequest<Key> {
  limit: number;
  cursor?: Key | undefined;
}

export interface Page<Row> {
  items: Row[];
  next: string | null;
}

// The casts let a cursor that is too large for an integer column compare without an error.
export function before(column: Column, { cursor }: PageRequest<number>): SQL | undefined {
  return cursor === undefined ? undefined : sql`${column} < ${cursor}::bigint`;
}

export function after(column: Column, { cursor }: PageRequest<number>): SQL | undefined {
  return cursor === undefined ? undefined : sql`${column} > ${cursor}::bigint`;
}

export async function pageOf<Row>(
  query: { limit(count: number): PromiseLike<Row[]> },
  { limit }: { limit: number },
  keyOf: (row: Row) => string | number,
): Promise<Page<Row>> {
  const rows = await query.limit(limit + 1);
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  const next = last === undefined ? null : Buffer.from(JSON.stringify(keyOf(last))).toString("base64url");
  return { items: rows.slice(0, limit), next };
}

/** The key inside a `next`, still to be checked. */
export function keyIn(cursor: string): unknown {
  try {
    return JSON.parse(Buffer.from(cursor, "base64url").toString());
  } catch {
    return null;
  }
}
