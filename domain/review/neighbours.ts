import { groupBy, itemsAround } from "../collections.ts";
import type { Candidate } from "../findings/types.ts";

/** How many findings of its file, on either side, a finding is compared with. */
const MAX_COMPARED = 20;

type Located = Pick<Candidate, "path" | "line" | "title" | "body" | "mark">;

/**
 * Finds the items that are worth comparing with a finding, so that all need not be compared with all: the nearest in
 * its file, and on a crowded line those nearest in wording. Missing one can leave a duplicate, but loses no finding.
 */
export function neighbourFinder<Item>(items: Item[], findingOf: (item: Item) => Located): (finding: Located) => Item[] {
  const keyOf = ({ path, mark }: Located) => `${mark ?? ""}\0${path}`;
  const byFile = groupBy(
    items.toSorted((a, b) => compare(findingOf(a), findingOf(b))),
    (item) => keyOf(findingOf(item)),
  );
  return (finding) =>
    itemsAround(byFile.get(keyOf(finding)) ?? [], MAX_COMPARED, (item) => compare(findingOf(item), finding) < 0);
}

function compare(a: Located, b: Located): number {
  const order = (one: string, other: string) => (one === other ? 0 : one < other ? -1 : 1);
  return a.line - b.line || order(a.title, b.title) || order(a.body, b.body);
}
