import { decodeText } from "../../domain/diff/text.ts";
import { listFiles } from "./list-files.ts";
import type { Mirror } from "./mirror.ts";
import { MAX_FILE_BYTES } from "./patches.ts";

/** Null when the tree has no such file, or it is binary or too large. */
export async function readTextFile(mirror: Mirror, tree: string, path: string): Promise<string | null> {
  const oid = /^\d+ blob (\w+)/.exec((await listFiles(mirror, tree, [path])).get(path) ?? "")?.[1];
  if (!oid || Number(await mirror.git(["cat-file", "-s", oid])) > MAX_FILE_BYTES) return null;
  return decodeText(await mirror.bytes(["cat-file", "blob", oid]))?.text ?? null;
}
