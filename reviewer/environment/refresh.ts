import * as fs from "node:fs";
import { basename, dirname, extname, join, relative } from "node:path";
import { JAIL_PATHS } from "../../domain/jail-protocol.ts";
import { entriesOf, findStats, groupBy } from "./files.ts";
import { type Copies, type Copy, type LayerRecord, SET_UP_INDEX } from "./record.ts";
import { type Change, changedInputs, isStale } from "./stale-outputs.ts";
import { git, inClone, listTracked, nearestFolder, type TrackedFiles } from "./tracked-files.ts";

const KINDS: Record<string, Change["kind"]> = { A: "added", D: "deleted" };
const MAX_NAMED = 5;

/** How this jail's commit differs from the one that set-up ran on. */
function listChanges(): Change[] {
  const rows = git(["diff-index", "--cached", "-R", "-z", "--name-status", "HEAD", "--"], SET_UP_INDEX);
  return [...rows.matchAll(/(\w)\0([^\0]+)\0/g)].map(([, letter = "", path = ""]) => ({
    path: inClone(path),
    kind: KINDS[letter] ?? "edited",
  }));
}

/** Whether a path is the layer's own: no tracked file, and not reached through a link, which the commit may have put there. */
function isInLayer(path: string, tracked: TrackedFiles): boolean {
  const isInside = [JAIL_PATHS.clone, JAIL_PATHS.home].some((root) => path.startsWith(`${root}/`));
  if (!isInside || path !== inClone(path) || `${path}/`.startsWith(`${inClone(".git")}/`)) return false;
  for (let above = dirname(path); above !== "/"; above = dirname(above)) {
    if (findStats(above)?.isDirectory() === false) return false;
  }
  return !tracked.files.has(path);
}

function remove(path: string, tracked: TrackedFiles): void {
  if (!isInLayer(path, tracked)) return;
  if (tracked.folders.has(path)) for (const { name } of entriesOf(path)) remove(join(path, name), tracked);
  else fs.rmSync(path, { force: true, recursive: true });
}

/** Python trusts bytecode whose source has the same size and second. */
function removeBytecode(source: string, tracked: TrackedFiles): void {
  if (extname(source) !== ".py") return;
  const cache = join(dirname(source), "__pycache__");
  for (const { name } of entriesOf(cache)) {
    if (name.startsWith(`${basename(source, ".py")}.`)) remove(join(cache, name), tracked);
  }
}

/** The target is removed first, since it may be a hard link into a package manager's store. */
function updateCopy([source, target]: Copy, tracked: TrackedFiles): void {
  if (!isInLayer(target, tracked) || tracked.folders.has(target)) return;
  remove(target, tracked);
  removeBytecode(target, tracked);
  const stats = tracked.files.has(source) ? findStats(source) : undefined;
  if (!stats) return;
  fs.mkdirSync(dirname(target), { recursive: true });
  if (stats.isFile()) fs.copyFileSync(source, target);
  else fs.symlinkSync(source, target);
}

/** Python would import an empty folder as a package. */
function removeEmptyFolder(folder: string, tracked: TrackedFiles): void {
  if (entriesOf(folder).every(({ name }) => name === "__pycache__")) remove(folder, tracked);
}

function updateCopies(copies: Copies, changes: Change[], before: TrackedFiles, tracked: TrackedFiles): void {
  const changed = new Set(changes.map(({ path }) => path));
  for (const copy of copies.files) if (changed.has(copy[0])) updateCopy(copy, tracked);
  for (const [source, target] of copies.folders.toReversed()) {
    if (!tracked.folders.has(source)) removeEmptyFolder(target, tracked);
  }

  const added = groupBy(
    changes.flatMap(({ path, kind }) => (kind === "added" ? path : [])),
    (path) => nearestFolder(path, before),
  );
  const additionsTo = ([source, target]: Copy, takesFiles: boolean) =>
    (added.get(source) ?? []).flatMap((path): Copy[] => {
      const [top = "", ...below] = relative(source, path).split("/");
      // Programs run what they find in the home folder's dot files, and a name that is taken is another package's.
      const isFree = !top.startsWith(".") && findStats(target) && !findStats(join(target, top));
      return isFree && (takesFiles || below.length > 0) ? [[path, join(target, top, ...below)]] : [];
    });
  const additions = [
    ...copies.folders.flatMap((pair) => additionsTo(pair, true)),
    ...copies.parents.flatMap((pair) => additionsTo(pair, false)),
  ];
  for (const copy of additions) updateCopy(copy, tracked);
}

/** A copied package may hold a copy of its `dist`. That becomes a link, so that it shows what `build` makes. */
function removeOutputs(stale: string[], { folders }: Copies, tracked: TrackedFiles): void {
  const copiesOf = groupBy(folders, ([source]) => source);
  const links = stale
    .flatMap(
      (output) => copiesOf.get(dirname(output))?.map(([, to]): Copy => [output, join(to, basename(output))]) ?? [],
    )
    .filter(([output, copy]) => basename(output) !== "__pycache__" && findStats(copy) && isInLayer(copy, tracked));
  for (const path of [...stale, ...links.map(([, copy]) => copy)]) remove(path, tracked);
  for (const [output, copy] of links) if (!findStats(copy)) fs.symlinkSync(output, copy);
}

function named(paths: string[]): string {
  const names = paths.slice(0, MAX_NAMED).map((path) => path.replace(`${JAIL_PATHS.clone}/`, ""));
  return names.join(", ") + (paths.length > MAX_NAMED ? ` and ${paths.length - MAX_NAMED} more` : "");
}

/** Brings a layer that is in place in line with this jail's commit. It runs nothing of either. */
export function refreshForCommit({ read, outputs, copies }: LayerRecord, log: (text: string) => void): void {
  const changes = listChanges();
  // Cargo and make go by time, and the layer's files may be newer than the clone's.
  const now = new Date();
  for (const { path, kind } of changes) if (kind !== "deleted" && findStats(path)) fs.lutimesSync(path, now, now);
  if (changes.length === 0 || outputs.length + copies.folders.length === 0) return;

  const [before, tracked] = [listTracked(SET_UP_INDEX), listTracked()];
  const inputs = changedInputs(changes, read, before);
  const stale = outputs.filter((output) => isStale(output, inputs));
  removeOutputs(stale, copies, tracked);
  updateCopies(copies, changes, before, tracked);
  const missed = stale.filter((output) => !/\/__pycache__$|\.tsbuildinfo$/.test(output));
  if (missed.length === 0) return;
  log(
    `Removed ${named(missed)}: set-up may have built that from ${named(inputs)}, which this commit changes. If the code needs it, have environment.build in .assay.yaml make it.\n`,
  );
}
