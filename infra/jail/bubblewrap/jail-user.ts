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
