import { lstatSync } from "node:fs";
import type { FileSize } from "../domain/fix/patch-size.ts";
import { JAIL_PATHS } from "../domain/jail-protocol.ts";
import { rowsOf } from "./byte-paths.ts";

type Git = (args: string[]) => Promise<Buffer>;

function sizeOnDisk(path: string): number {
  try {
    const stat = lstatSync(Buffer.from(`${JAIL_PATHS.clone}/${path}`, "latin1"));
    return stat.isFile() ? stat.size : 0;
  } catch {
    return 0;
  }
}

/** The tracked and the `added` files that are larger in the working tree than in `commit`, found without reading any. */
export async function grownFiles(git: Git, commit: string, added: string[]): Promise<FileSize[]> {
  const before = new Map<string, number>();
  for (const row of rowsOf(await git(["ls-tree", "-r", "-l", "-z", "--end-of-options", commit]))) {
    const tab = row.indexOf("\t");
    before.set(row.slice(tab + 1), Number(row.slice(0, tab).split(" ").at(-1)) || 0);
  }
  const paths = [...before.keys(), ...added];
  return paths.flatMap((path) => {
    const bytes = sizeOnDisk(path) - (before.get(path) ?? 0);
    return bytes > 0 ? { path: Buffer.from(path, "latin1").toString(), bytes } : [];
  });
}
