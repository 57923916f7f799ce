import { ForgeError, type ForgeErrorKind, isForgeError, nullIfNotFound } from "./errors.ts";

/** How to list, create and delete one thing on a forge, such as the comment with a given key. */
export interface Copies<Copy> {
  /** Every copy that our own account wrote. */
  find(): Promise<Copy[]>;
  create(): Promise<unknown>;
  remove(copy: Copy): Promise<unknown>;
}

/** Orders decimal ids of any length. */
export function byId(a: { id: string }, b: { id: string }): number {
  return a.id.length - b.id.length || a.id.localeCompare(b.id, "en");
}

/** Creates the thing unless it is there, and returns the one copy left. Writers that race all keep the lowest id. */
export async function ensureOnce<Copy extends { id: string }>(copies: Copies<Copy>): Promise<Copy> {
  let found = await copies.find();
  if (found.length === 0) {
    await copies.create();
    found = await copies.find();
  }
  const [kept, ...doubles] = [...found].sort(byId);
  if (!kept) throw new ForgeError("unavailable", "The forge accepted a write but does not list it yet. Try again.");
  for (const double of doubles) await copies.remove(double).catch(nullIfNotFound);
  return kept;
}

/**
 * For a thing that the forge refuses to have twice. When creating it fails, another writer may have come first, so
 * this looks again. `conflict` limits that to the kind of error that the forge then gives.
 */
export async function findOrCreate<T>(
  find: () => Promise<T | undefined>,
  create: () => Promise<T>,
  conflict?: ForgeErrorKind,
): Promise<T> {
  return (
    (await find()) ??
    create().catch(async (error) => {
      if (conflict && !isForgeError(error, conflict)) throw error;
      return (await find()) ?? Promise.reject(error);
    })
  );
}
