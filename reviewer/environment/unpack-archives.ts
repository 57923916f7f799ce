import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { unzipSync } from "fflate";

/** Where Yarn's Plug'n'Play keeps a `file:` dependency, and what `setup.py install` makes. */
const OWN_ARCHIVE = /-file-[0-9a-f]{10}-[^/]+\.zip$|\/site-packages\/[^/]+\.egg$/;

/**
 * Turns archives that may hold the repository's own files into folders of the same name, which Yarn and Python read
 * just as well. Returns the files that there are then.
 */
export function unpackArchives(installed: string[]): string[] {
  return installed.flatMap((path) => {
    if (!OWN_ARCHIVE.test(path)) return path;
    const entries = Object.entries(unzipSync(readFileSync(path))).filter(([name]) => !name.endsWith("/"));
    rmSync(path);
    return entries.map(([name, content]) => {
      const file = join(path, join("/", name));
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, content);
      return file;
    });
  });
}
