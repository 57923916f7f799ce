import { lstatSync, readdirSync } from "node:fs";
import { childPath } from "../byte-paths.ts";

const look = (path: Buffer) => lstatSync(path, { throwIfNoEntry: false });

/**
 * Has `place` put at `to` what it lacks of `from`. What is there already wins, and no link is followed on either
 * side. With `only`, it looks no further than that path under them.
 */
export function mergeMissing(
  from: Buffer,
  to: Buffer,
  place: (from: Buffer, to: Buffer) => void,
  [next, ...only]: Buffer[] = [],
): void {
  const [source, target] = [look(from), look(to)];
  if (source && !target) place(from, to);
  if (!source?.isDirectory() || !target?.isDirectory()) return;
  for (const name of next ? [next] : readdirSync(from, "buffer"))
    mergeMissing(childPath(from, name), childPath(to, name), place, only);
}
