import { basename, dirname } from "node:path";
import { JAIL_PATHS } from "../../domain/jail-protocol.ts";
import { findStats, groupBy, haveSameContent } from "./files.ts";
import type { Copies, Copy } from "./record.ts";
import { isProjectDocument } from "./stale-outputs.ts";
import type { TrackedFiles } from "./tracked-files.ts";

const depthOf = (path: string) => path.split("/").length;
const sameNameIn = (folder: string, path: string) => `${folder}/${basename(path)}`;

/** Unrelated packages share empty files, licences and the likes of `.editorconfig`. */
function isDistinctive(path: string): boolean {
  return !basename(path).startsWith(".") && !isProjectDocument(path) && (findStats(path)?.size ?? 0) > 1;
}

/** The highest folders above a pair that still have the same name. */
function topOf([source, target]: Copy): Copy {
  const above: Copy = [dirname(source), dirname(target)];
  const isSameName = ([one, other]: Copy) => basename(one) === basename(other) && one !== JAIL_PATHS.clone;
  return isSameName([source, target]) && isSameName(above) ? topOf(above) : [source, target];
}

/**
 * Finds, among the `installed` files, the folders that are copies of tracked ones. A folder is one if most of the files
 * whose names the two share are equal, and set-up read a distinctive one of those. The folders below it follow.
 */
export function findCopies(installed: string[], read: string[], tracked: TrackedFiles): Copies {
  const originals = groupBy(read.filter(isDistinctive), (path) => basename(path));
  const filesOf = groupBy(installed, dirname);
  const folders = new Set<string>();
  for (const start of filesOf.keys()) {
    for (let folder = start; !folders.has(folder); folder = dirname(folder)) folders.add(folder);
  }
  const foldersOf = groupBy(folders, dirname);
  const copies: Copies = { files: [], folders: [], parents: [] };
  const claimed = new Set<string>();

  /** The equal files less the unequal ones. */
  function agreement([source, target]: Copy): number {
    let sum = 0;
    for (const file of filesOf.get(target) ?? []) {
      const original = sameNameIn(source, file);
      if (!tracked.files.has(original)) continue;
      sum += haveSameContent(original, file) ? Number(isDistinctive(file)) : -1;
    }
    return sum;
  }

  function claim([source, target]: Copy): void {
    copies.folders.push([source, target]);
    for (const file of filesOf.get(target) ?? []) {
      if (claimed.has(file) || !tracked.files.has(sameNameIn(source, file))) continue;
      claimed.add(file);
      copies.files.push([sameNameIn(source, file), file]);
    }
    for (const folder of foldersOf.get(target) ?? []) {
      if (tracked.folders.has(sameNameIn(source, folder))) claim([sameNameIn(source, folder), folder]);
    }
  }

  /** Of several equal files, the one whose folder agrees best, and then the one whose path is most alike. */
  function findOrigin(file: string): Copy | undefined {
    const likeness = (pair: Copy) =>
      depthOf(pair[0]) - depthOf(topOf(pair)[0]) + Number(basename(pair[0]) === basename(pair[1]));
    return (originals.get(basename(file)) ?? [])
      .filter((original) => haveSameContent(original, file))
      .map((original): Copy => [dirname(original), dirname(file)])
      .map((pair) => ({ pair, score: agreement(pair) }))
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score || likeness(b.pair) - likeness(a.pair))[0]?.pair;
  }

  const candidates = installed.filter((file) => originals.has(basename(file)));
  for (const file of candidates.sort((a, b) => depthOf(a) - depthOf(b))) {
    const origin = claimed.has(file) ? undefined : findOrigin(file);
    if (!origin) continue;
    const [source, target] = topOf(origin);
    claim([source, target]);
    if (basename(source) === basename(target)) copies.parents.push([dirname(source), dirname(target)]);
  }
  return copies;
}
