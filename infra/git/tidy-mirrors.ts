import { existsSync } from "node:fs";
import { readdir, rename, rm, stat, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { ignoreMissing } from "../system/files.ts";
import { asInput } from "./git.ts";
import { keptRef, listKept } from "./kept-refs.ts";
import { Mirror, mirrorOf, mirrorsFolder } from "./mirror.ts";

/** A commit is fetched a moment before the database names it, and objects are written a moment before their ref. */
const GRACE_MS = 60_000;
/** Pruning rewrites the whole mirror, so one larger than `kib` is pruned only after garbage has waited for `ms`. */
const LARGE_MIRROR = { kib: 64 * 1024, ms: 86_400_000 };
/** A marker file, created when a mirror first has unreferenced objects to prune. */
const GARBAGE_MARK = "has-garbage";
const GC = ["-c", "gc.auto=6700", "-c", "gc.autoDetach=false", "gc", "--quiet"];

const changedAt = async (path: string) => (await stat(path).catch(() => null))?.mtimeMs;

/**
 * Removes this machine's mirrors that were last used before `cutoff`, and repacks the others. `prepare` gets each mirror
 * first. One that fails holds up no other.
 */
export async function tidyMirrors(
  dataFolder: string,
  cutoff: Date,
  prepare?: (mirror: Mirror, repositoryId: string) => Promise<void>,
): Promise<void> {
  const parent = mirrorsFolder(dataFolder);
  await removeLeftovers(parent);
  const failures: unknown[] = [];
  for (const name of await readdir(parent).catch(() => [])) {
    const folder = join(parent, name);
    try {
      if (name.endsWith(".removed")) await rm(folder, { recursive: true, force: true });
      if (!name.endsWith(".git")) continue;
      const mirror = new Mirror(folder);
      await removeLeftovers(folder);
      await prepare?.(mirror, basename(name, ".git"));
      const lastUsed = (await changedAt(join(folder, "HEAD"))) ?? Date.now();
      await (lastUsed >= cutoff.getTime() ? repack(mirror) : remove(folder));
    } catch (error) {
      failures.push(error);
    }
  }
  if (failures.length > 0) throw new AggregateError(failures, "Some mirrors could not be tidied");
}

/** Removes those of these repositories' mirrors that this machine has. */
export async function removeMirrors(dataFolder: string, repositoryIds: string[]): Promise<void> {
  const folders = repositoryIds.map((id) => mirrorOf(dataFolder, id).folder);
  for (const folder of folders.filter((each) => existsSync(each))) await remove(folder).catch(ignoreMissing);
}

/** Drops the refs of all commits but these. Their objects go when the mirror is next repacked. */
export async function keepOnly(mirror: Mirror, inUse: Set<string>): Promise<void> {
  const [stale, staying]: [string[], string[]] = [[], []];
  for (const sha of await listKept(mirror.folder)) {
    const stays = inUse.has(sha) || ((await changedAt(join(mirror.folder, keptRef(sha)))) ?? 0) > Date.now() - GRACE_MS;
    (stays ? staying : stale).push(sha);
  }
  if (stale.length === 0) return;
  // A base branch's earlier tips are part of its history, and leave nothing behind.
  const input = asInput([...stale, ...staying.map((sha) => `^${sha}`)]);
  const isGarbage = await mirror.git(["rev-list", "--max-count=1", "--ignore-missing", "--stdin"], { input });
  if (isGarbage) await writeFile(join(mirror.folder, GARBAGE_MARK), "", { flag: "a" });
  await mirror.git(["update-ref", "--stdin"], { input: asInput(stale.map((sha) => `delete ${keptRef(sha)}`)) });
}

async function repack(mirror: Mirror): Promise<void> {
  const mark = join(mirror.folder, GARBAGE_MARK);
  const since = await changedAt(mark);
  const isDue =
    since !== undefined && (since < Date.now() - LARGE_MIRROR.ms || (await sizeOf(mirror)).kib < LARGE_MIRROR.kib);
  // With `--auto`, git repacks only once fetches have added enough packs or loose objects to slow it.
  await mirror.git([...GC, isDue ? `--prune=${GRACE_MS / 1000}.seconds.ago` : "--auto"]);
  // Objects that were too new to drop are left loose.
  if (isDue && (await sizeOf(mirror)).looseObjects === 0) await rm(mark, { force: true });
}

async function sizeOf(mirror: Mirror): Promise<{ kib: number; looseObjects: number }> {
  const report = await mirror.git(["count-objects", "-v"]);
  const figure = (name: string) => Number(new RegExp(`^${name}: (\\d+)`, "m").exec(report)?.[1]);
  return { kib: figure("size") + figure("size-pack"), looseObjects: figure("count") };
}

/** Moved away first, so that nobody finds half a mirror. */
async function remove(folder: string): Promise<void> {
  const renamed = folder.replace(/\.git$/, ".removed");
  await rm(renamed, { recursive: true, force: true });
  await rename(folder, renamed);
  await rm(renamed, { recursive: true, force: true });
}

/** Another process may share the mirror, so only what no running command could still be using is removed. */
const ABANDONED_AFTER_MS = 3_600_000;
const PLACES = [".", "refs/kept", "objects/pack", "objects/info"];
const LEFTOVER = /^\.?tmp[-_]|\.(lock|keep)$/;

/** Removes the temporary folders, half-fetched packs and lock files of commands that were killed. */
async function removeLeftovers(root: string): Promise<void> {
  for (const folder of PLACES.map((place) => join(root, place))) {
    for (const name of (await readdir(folder).catch(() => [])).filter((each) => LEFTOVER.test(each))) {
      const path = join(folder, name);
      const changed = (await changedAt(path)) ?? Date.now();
      if (Date.now() - changed > ABANDONED_AFTER_MS) await rm(path, { recursive: true, force: true });
    }
  }
}
