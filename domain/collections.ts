import { setImmediate } from "node:timers/promises";

const MAX_BLOCKING_MS = 20;

/** Like `map`, but yields to the event loop every few milliseconds, so that long work does not block other requests. */
export async function mapYielding<Item, Result>(
  items: Item[],
  each: (item: Item, index: number) => Result,
): Promise<Result[]> {
  const results: Result[] = [];
  let yieldAt = performance.now() + MAX_BLOCKING_MS;
  for (const [index, item] of items.entries()) {
    results.push(each(item, index));
    if (performance.now() < yieldAt) continue;
    await setImmediate();
    yieldAt = performance.now() + MAX_BLOCKING_MS;
  }
  return results;
}

/** How many items at the start of a sorted list satisfy `isBefore`. */
export function countBefore<Item>(sorted: Item[], isBefore: (item: Item) => boolean): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isBefore(sorted[middle] as Item)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Up to `reach` items on either side of the place in a sorted list where `isBefore` stops holding. */
export function itemsAround<Item>(sorted: Item[], reach: number, isBefore: (item: Item) => boolean): Item[] {
  const place = countBefore(sorted, isBefore);
  return sorted.slice(Math.max(0, place - reach), place + reach);
}

/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Item, Key>(items: Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** Fills one bin after another, so that neighbours stay together. An item that is too large gets a bin of its own. */
export function packIntoBins<Item>(items: Item[], sizeOf: (item: Item) => number, size: number, maxItems = Infinity) {
  const bins: Item[][] = [];
  let room = -1;
  for (const item of items) {
    const itemSize = sizeOf(item);
    if (itemSize > room || bins.at(-1)?.length === maxItems) {
      bins.push([]);
      room = size;
    }
    bins.at(-1)?.push(item);
    room -= itemSize;
  }
  return bins;
}

/** Goes through the items in order, and keeps each one that still fits in `maxBytes` with those kept before it. */
export function takeWithinBytes<Item extends { bytes: number }>(items: Item[], maxBytes: number): Item[] {
  let room = maxBytes;
  return items.filter(({ bytes }) => {
    const fits = bytes <= room;
    if (fits) room -= bytes;
    return fits;
  });
}

export function pick<Value extends object, Key extends keyof Value>(value: Value, keys: readonly Key[]) {
  return Object.fromEntries(keys.filter((key) => key in value).map((key) => [key, value[key]])) as Pick<Value, Key>;
}

export function omit<Value extends object, Key extends keyof Value>(value: Value, keys: readonly Key[]) {
  return Object.fromEntries(Object.entries(value).filter(([key]) => !keys.includes(key as Key))) as Omit<Value, Key>;
}
