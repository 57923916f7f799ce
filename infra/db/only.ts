/** The row of a query that always yields one. */
export function only<T>(rows: T[]): T {
  const [row] = rows;
  if (row === undefined) throw new Error("A query that should yield one row yielded none");
  return row;
}
