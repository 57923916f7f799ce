import { constants, copyFileSync, lutimesSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { findStats } from "./files.ts";
import { git, inClone } from "./tracked-files.ts";

/** False on a `noatime` mount, and where a copy shares its source's blocks and so reads nothing. */
function recordsReads(): boolean {
  const [probe, copy] = [inClone(".git/read-probe"), inClone(".git/read-probe-copy")];
  writeFileSync(probe, "probe");
  utimesSync(probe, 0, new Date());
  copyFileSync(probe, copy, constants.COPYFILE_FICLONE);
  const { atimeMs } = statSync(probe);
  for (const path of [probe, copy]) rmSync(path);
  return atimeMs > 0;
}

/** Keeps `git status` and `git describe --dirty` from reading every file, as they would after its times were set. */
function keepIndexFresh(): void {
  git(["config", "core.trustctime", "false"]);
  git(["update-index", "-q", "--refresh"]);
  // Git rereads each file that is as new as the index.
  const later = new Date(Date.now() + 2000);
  utimesSync(inClone(".git/index"), later, later);
}

/** Resets the files' access times. Returns what lists those that were since read or linked to: in doubt, all. */
export function watchReads(files: string[]): () => string[] {
  if (!recordsReads()) return () => files;
  keepIndexFresh();
  const present = files.filter((path) => {
    const stats = findStats(path);
    if (stats) lutimesSync(path, 0, stats.mtime);
    return stats && !stats.isDirectory();
  });
  return () =>
    present.filter((path) => {
      const stats = findStats(path);
      return !stats || stats.atimeMs > 0 || stats.nlink > 1;
    });
}
