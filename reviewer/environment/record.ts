import { JAIL_PATHS } from "../../domain/jail-protocol.ts";

/** Git's index as the set-up found it, which has every file's blob id. A later clone may lack the commit itself. */
export const SET_UP_INDEX = `${JAIL_PATHS.home}/.assay-set-up-index`;

/** Where set-up copied something of the clone. */
export type Copy = [source: string, target: string];

export interface Copies {
  files: Copy[];
  /** A new file in the source belongs in the target. */
  folders: Copy[];
  /** The folders that hold those, such as `src` and `site-packages`. They get new folders, but no new files. */
  parents: Copy[];
}

/** What a set-up jail tells later jails about its layer, as JSON. Paths are absolute. The set-up could have forged it. */
export type LayerRecord = {
  /** The tracked files that set-up read. */
  read: string[];
  /** The files and folders that it may have made from those. */
  outputs: string[];
  copies: Copies;
};
