/** What the build, the checks and the proofs leave in a clone of the head. None of it is part of a fix. */
export interface Leftovers {
  /** Untracked files, and folders with a closing slash. */
  created: string[];
  /** The blob that each rewritten tracked file became. */
  rewritten: Record<string, string>;
}

export const NO_LEFTOVERS: Leftovers = { created: [], rewritten: {} };

const MAX_PATHS = 5000;
const MAX_PATH_LENGTH = 1000;
const REWRITTEN_ROW = /^:\d+ \d+ \w+ ([\da-f]{40,64}) M\0([^\0]+)\0/;
/** Such as `__pycache__` and `.pytest_cache`, which tools make wherever they find code. */
const CACHE_FOLDER = /(?:^|\/)(__\w*cache\w*__|\.[^/]+)\/$/;

/**
 * A script that lists a clone's leftovers. `own` are a proof's files, as words for the shell. They are staged first, since
 * git would otherwise name their whole folder where that is new.
 */
export function listLeftoversScript(own: string[]): string {
  return [
    "export GIT_LITERAL_PATHSPECS=1",
    ...own.map((path) => `git add --force -- ${path}`),
    "git add --update",
    "git diff-index --cached --raw -z --no-abbrev --diff-filter=M HEAD",
    "git ls-files -z --others --exclude-standard --directory --no-empty-directory",
  ].join("\n");
}

/** Adds what that script printed. It comes from a jail, so it may be anything. */
export function withListing({ created, rewritten }: Leftovers, listing: string): Leftovers {
  const paths = new Set(created);
  const blobs = new Map(Object.entries(rewritten));
  for (const [row] of listing.matchAll(/(?<=^|\0)(?::\d+ \d+ \w+ \w+ M\0)?[^\0]+\0/g)) {
    if (paths.size + blobs.size >= MAX_PATHS) break;
    const [, blob, path = row.slice(0, -1)] = REWRITTEN_ROW.exec(row) ?? [];
    if (path.length > MAX_PATH_LENGTH || path.includes("\0") || /(^|\/)\.\.?(\/|$)|^\//.test(path)) continue;
    if (blob) blobs.set(path, blob);
    else paths.add(path);
  }
  return { created: [...paths], rewritten: Object.fromEntries(blobs) };
}

export interface PatchedFile {
  path: string;
  isNew: boolean;
  /** Null if the patch deletes the file. */
  blob: string | null;
}

/**
 * The files of a patch that are there by accident: a proof's file, what a command made, and a tracked file that is just
 * as a command rewrote it. A file that the agent says it `kept` is there on purpose.
 */
export function findStrays(files: PatchedFile[], leftovers: Leftovers, proofPaths: string[], kept: string[]): string[] {
  const made = new Set([...leftovers.created, ...proofPaths]);
  const caches = new Set(leftovers.created.flatMap((path) => CACHE_FOLDER.exec(path)?.[1] ?? []));
  const isMade = (path: string) => {
    const folders = path.split("/").slice(0, -1);
    const isLeftover = (name: string, at: number) =>
      caches.has(name) || made.has(`${folders.slice(0, at + 1).join("/")}/`);
    return made.has(path) || folders.some(isLeftover);
  };
  return files
    .filter(({ path, isNew, blob }) => (isNew ? isMade(path) : blob === leftovers.rewritten[path]))
    .map(({ path }) => path)
    .filter((path) => !kept.includes(path));
}
