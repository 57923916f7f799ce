import type { Mirror } from "./mirror.ts";

/** Past this a command line gets too long, and matching costs more than listing everything. */
const MOST_ARGUMENT_CHARACTERS = 30_000;
/** Git refuses these as arguments, or takes them for other paths. */
const ODD_PATH = /(^|\/)\.{0,2}(\/|$)|\0/;

/** Those of the paths that are files or links in the commit, each with its row of `ls-tree`. Other folders are not read. */
export async function listFiles(mirror: Mirror, sha: string, paths: string[]): Promise<Map<string, string>> {
  const canBeNamed = paths.join().length <= MOST_ARGUMENT_CHARACTERS && !paths.some((path) => ODD_PATH.test(path));
  const args = ["--literal-pathspecs", "ls-tree", "-r", "-z", sha, "--", ...(canBeNamed ? paths : [])];
  const listing = await mirror.remembered(args, () => mirror.git(args));
  const wanted = new Set(paths);
  const rows = listing.split("\0").map((row) => [row.slice(row.indexOf("\t") + 1), row] as const);
  return new Map(rows.filter(([path]) => wanted.has(path)));
}
