import { readdir, rename, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { Mirror, mirrorsFolder } from "./mirror.ts";
import { removeLeftovers } from "./mirror-leftovers.ts";

/** Every fetch adds a pack or loose objects. Git repacks only once there are enough of them to slow it. */
const REPACK = ["-c", "gc.auto=6700", "-c", "gc.autoDetach=false", "gc", "--auto", "--quiet"];

/** Removes this machine's mirrors that were last used before `cutoff`. One that is needed again is fetched again. */
export async function tidyMirrors(dataFolder: string, cutoff: Date): Promise<void> {
  const parent = mirrorsFolder(dataFolder);
  await removeLeftovers(parent);
  for (const name of await readdir(parent).catch(() => [])) {
    const folder = join(parent, name);
    const lastUsed = (await stat(name.endsWith(".git") ? join(folder, "HEAD") : folder).catch(() => null))?.mtime;
    if (lastUsed && lastUsed >= cutoff) {
      await removeLeftovers(folder);
      if (name.endsWith(".git")) await new Mirror(folder).git(REPACK);
      continue;
    }
    // Moved away first, so that nobody finds half a mirror.
    const doomed = folder.replace(/\.git$/, ".removed");
    await rename(folder, doomed);
    await rm(doomed, { recursive: true, force: true });
  }
}
