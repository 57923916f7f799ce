import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

function findRoot(folder: string): string {
  if (existsSync(join(folder, "package.json")) || dirname(folder) === folder) return folder;
  return findRoot(dirname(folder));
}

/** The same folder whether this code runs from source or from a bundle in `dist/`. */
export const packageRoot = findRoot(dirname(fileURLToPath(import.meta.url)));
