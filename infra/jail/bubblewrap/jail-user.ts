import { randomUUID } from "node:crypto";
import { lchownSync, lstatSync, readdirSync } from "node:fs";
import { constants, copyFile, rename } from "node:fs/promises";
import { setImmediate } from "node:timers/promises";
import { isOpenToAll } from "../../system/files.ts";
import { isRoot } from "../../system/home.ts";

/**
 * Who runs bubblewrap when Assay is root: a jail that root starts can read root's files, whatever uid it shows.
 * No distribution hands this id out, whereas `nobody` is shared with other services.
 */
export const jailUser = isRoot ? { uid: 65_432, gid: 65_432 } : undefined;

/** Whether the user who runs bubblewrap can enter this folder, given by its real path. */
export function canEnter(folder: string): boolean {
  return !jailUser || isOpenToAll(folder);
}

const ENTRIES_PER_YIELD = 500;

/**
 * Gives a tree that no jail has touched yet to the jail's user, and returns the bytes that it takes up.
 * A hard link, such as `git clone` makes, would let the jail write to the original, so each becomes a copy.
 */
export async function chownToJailUser(root: string, leaveOut?: string): Promise<number> {
  // Paths are bytes here: a name in a repository need not be UTF-8.
  const pending = [Buffer.from(root)];
  let bytes = 0;
  for (let path = pending.pop(), seen = 1; path; path = pending.pop(), seen++) {
    if (leaveOut && path.toString() === leaveOut) continue;
    const stats = lstatSync(path);
    bytes += stats.blocks * 512;
    if (stats.isDirectory()) {
      for (const name of readdirSync(path, "buffer")) pending.push(Buffer.concat([path, Buffer.from("/"), name]));
    } else if (stats.isFile() && stats.nlink > 1) {
      const copy = `${root}/${randomUUID()}`;
      await copyFile(path, copy, constants.COPYFILE_FICLONE);
      await rename(copy, path);
    }
    if (jailUser) lchownSync(path, jailUser.uid, jailUser.gid);
    if (seen % ENTRIES_PER_YIELD === 0) await setImmediate();
  }
  return bytes;
}
