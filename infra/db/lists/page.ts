import { type Column, type SQL, sql } from "drizzle-orm";

/** A page of long rows ends early, since writing an answer holds the event loop. */
const MAX_PAGE_CHARACTERS = 2_000_000;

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
  const items: Row[] = [];
  let characters = 0;
  for (const row of rows.slice(0, limit)) {
    if (characters > MAX_PAGE_CHARACTERS) break;
    characters += JSON.stringify(row).length;
    items.push(row);
  }
  const last = rows.length > items.length ? items.at(-1) : undefined;
  const next = last === undefined ? null : Buffer.from(JSON.stringify(keyOf(last))).toString("base64url");
  return { items, next };
}

/** The key inside a `next`, still to be checked. */
export function decodeCursor(cursor: string): unknown {
  try {
    return JSON.parse(Buffer.from(cursor, "base64url").toString());
  } catch {
    return null;
  }
}
