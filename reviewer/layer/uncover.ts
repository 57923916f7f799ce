import { cpSync } from "node:fs";
import { JAIL_PATHS } from "../../domain/jail-protocol.ts";
import { gitRows } from "../untracked-files.ts";
import { mergeMissing } from "./merge.ts";

function copy(from: Buffer, to: Buffer): void {
  cpSync(String(from), String(to), { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
}

/**
 * In an overlay, deleting a file of the cached checkout hides the layer's file of that name too, as when a change
 * stops tracking what its set-up generates. This brings those back.
 */
export function uncoverLayer(cachedCommit: string): void {
  for (const path of gitRows(["diff-tree", "-r", "-z", "--name-only", "--diff-filter=D", cachedCommit, "HEAD"])) {
    const names = path.split("/").map((name) => Buffer.from(name, "latin1"));
    mergeMissing(Buffer.from(JAIL_PATHS.layer), Buffer.from(JAIL_PATHS.clone), copy, names);
  }
}
