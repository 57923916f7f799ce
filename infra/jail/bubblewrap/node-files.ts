import { realpathSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { isWithin } from "../../system/files.ts";
import { librariesOf } from "../../system/processes.ts";
import { type Mount, NODE_PREFIX, SYSTEM_PATHS } from "./layout.ts";

const isSystemFile = (path: string) => SYSTEM_PATHS.some((folder) => isWithin(path, folder));

/**
 * The files that Node needs to run in a jail, be it from nvm, conda or elsewhere, and without the rest of its
 * installation. Libraries installed with it keep their place relative to it, and any others keep their path.
 */
export async function nodeFiles(node: string): Promise<Mount[]> {
  const source = realpathSync.native(node);
  const installation = dirname(dirname(source));
  const libraries = (await librariesOf(source)).filter((path) => !isSystemFile(path));
  const movesAlong = (path: string) => isWithin(path, installation) && !basename(path).startsWith("ld-");
  return [
    { source, target: join(NODE_PREFIX, "bin/node") },
    ...libraries.map((path) => ({
      source: realpathSync.native(path),
      target: movesAlong(path) ? join(NODE_PREFIX, relative(installation, path)) : path,
    })),
  ];
}
