import { readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";

/** Another process may share the mirror, so only what no running command could still be using is removed. */
const ABANDONED_AFTER_MS = 3_600_000;
const PLACES = [".", "refs/kept", "objects/pack", "objects/info"];
const LEFTOVER = /^\.?tmp[-_]|\.(lock|keep)$/;

/** Removes the temporary folders, half-fetched packs and lock files of commands that were killed. */
export async function removeLeftovers(root: string): Promise<void> {
  for (const folder of PLACES.map((place) => join(root, place))) {
    for (const name of (await readdir(folder).catch(() => [])).filter((each) => LEFTOVER.test(each))) {
      const path = join(folder, name);
      const changed = (await stat(path).catch(() => null))?.mtimeMs ?? Date.now();
      if (Date.now() - changed > ABANDONED_AFTER_MS) await rm(path, { recursive: true, force: true });
    }
  }
}
