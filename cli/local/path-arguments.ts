import { existsSync, statSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";

const isFolder = (path: string) => existsSync(path) && statSync(path).isDirectory();

/**
 * Which of `review`'s arguments is the repository, and which narrow the review. The last `afterDashes` of them followed
 * `--`. The first is the repository if it is a repository's root, or a folder that stands alone before the dashes.
 */
export function splitPathArguments(args: string[], afterDashes: number): { folder: string; paths: string[] } {
  const [first, ...rest] = args;
  if (first === undefined) return { folder: ".", paths: [] };
  const isAlone = args.length - afterDashes === 1;
  const isRoot = afterDashes < args.length && existsSync(join(first, ".git"));
  const isMistyped = isAlone && isAbsolute(first) && !existsSync(first);
  if ((isAlone && isFolder(first)) || isRoot || isMistyped) return { folder: first, paths: rest };
  // Editors and hook managers give absolute paths, from any folder.
  const folder = [first, dirname(first)].find(isFolder);
  return { folder: (args.every(isAbsolute) && folder) || ".", paths: args };
}
