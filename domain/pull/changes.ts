import { pick } from "../collections.ts";
import type { EventValues } from "../events.ts";

interface TrackedFacts {
  title: string;
  body: string;
  state: "open" | "closed";
  merged: boolean;
  draft: boolean;
  headSha: string;
  baseRef: string;
}

export const stateOf = ({ state, merged }: Pick<TrackedFacts, "state" | "merged">) => (merged ? "merged" : state);

const valuesOf = (pull: TrackedFacts): EventValues => ({
  head: pull.headSha,
  base: pull.baseRef,
  title: pull.title,
  draft: pull.draft,
  state: stateOf(pull),
});

/** The values of a `pull.changed` event, or null if nothing changed. A description is long, so its text is left out. */
export function changedValues(before: TrackedFacts, after: TrackedFacts) {
  const [old, now] = [valuesOf(before), valuesOf(after)];
  const keys = Object.keys(now).filter((key) => old[key] !== now[key]);
  const isReworded = before.body !== after.body;
  if (keys.length === 0 && !isReworded) return null;
  return { before: pick(old, keys), after: { ...pick(now, keys), ...(isReworded && { body: "changed" }) } };
}
