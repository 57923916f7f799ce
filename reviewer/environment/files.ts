import { type Dirent, lstatSync, readdirSync, readFileSync, type Stats } from "node:fs";

/** Undefined if it is missing or out of reach. Follows no link. */
export function findStats(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Undefined unless it is a plain file that can be read. */
export function findContent(path: string): Buffer | undefined {
  try {
    return findStats(path)?.isFile() ? readFileSync(path) : undefined;
  } catch {
    return undefined;
  }
}

export function haveSameContent(one: string, other: string): boolean {
  if (findStats(one)?.size !== findStats(other)?.size) return false;
  const [first, second] = [findContent(one), findContent(other)];
  return first !== undefined && second !== undefined && first.equals(second);
}

/** Empty unless it is a folder that can be read. */
export function entriesOf(path: string): Dirent[] {
  try {
    return findStats(path)?.isDirectory() ? readdirSync(path, { withFileTypes: true }) : [];
  } catch {
    return [];
  }
}

/** The plain files at or below a path. */
export function* filesIn(path: string): Generator<string> {
  if (findStats(path)?.isFile()) yield path;
  for (const entry of entriesOf(path)) {
    if (entry.isFile()) yield `${path}/${entry.name}`;
    else if (entry.isDirectory()) yield* filesIn(`${path}/${entry.name}`);
  }
}

export function groupBy<T>(items: Iterable<T>, keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    groups.get(key)?.push(item) ?? groups.set(key, [item]);
  }
  return groups;
}
