import { statfs } from "node:fs/promises";
import { tmpdir } from "node:os";
import { withoutQueryData } from "../../domain/errors.ts";
import { fieldsOf } from "../../domain/json.ts";

interface Disk {
  /** `home` holds the mirrors and any embedded servers, `tmp` the jails' clones. */
  name: "home" | "tmp";
  freeBytes: number;
  isFull: boolean;
}

/** The size of one file of PostgreSQL's write-ahead log. */
const MIN_FREE_BYTES = 16 * 2 ** 20;
/** Takes the place of MIN_FREE_BYTES on a very small disk. */
const MIN_FREE_SHARE = 0.02;
const NO_SPACE = /\b(ENOSPC|EDQUOT)\b|no space left on device|disk quota exceeded|out of diskspace/i;

/** Leaves out a folder that does not exist yet. */
export async function readDisks(home: string): Promise<Disk[]> {
  const disks = await Promise.all([readDisk("home", home), readDisk("tmp", tmpdir())]);
  return disks.filter((disk) => disk !== null);
}

async function readDisk(name: Disk["name"], folder: string): Promise<Disk | null> {
  const stats = await statfs(folder).catch(() => null);
  if (!stats) return null;
  const { bavail, blocks, bsize, files, ffree } = stats;
  const freeBytes = bavail * bsize;
  const isOutOfInodes = files > 0 && ffree === 0;
  return {
    name,
    freeBytes,
    isFull: isOutOfInodes || freeBytes < Math.min(MIN_FREE_BYTES, blocks * bsize * MIN_FREE_SHARE),
  };
}

export async function isDiskFull(home: string): Promise<boolean> {
  return (await readDisks(home)).some(({ isFull }) => isFull);
}

/** Node, git and PostgreSQL all quote the system's words, perhaps in an error's cause. */
export function isOutOfSpace(error: unknown): boolean {
  const { message, cause } = fieldsOf(withoutQueryData(error));
  return (typeof message === "string" && NO_SPACE.test(message)) || (cause !== undefined && isOutOfSpace(cause));
}
