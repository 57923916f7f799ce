import { decodeText } from "../../domain/diff/text.ts";
import { MAX_FILE_BYTES } from "./blobs.ts";
import type { Mirror } from "./mirror.ts";

/** Past this a command line gets too long, and matching costs more than listing everything. */
const MAX_ARGUMENT_CHARACTERS = 30_000;
/** Git refuses these as arguments, or takes them for other paths. */
const ODD_PATH = /(^|\/)\.{0,2}(\/|$)|\0/;

function canBeNamed(paths: string[]): boolean {
  return paths.join().length <= MAX_ARGUMENT_CHARACTERS && !paths.some((path) => ODD_PATH.test(path));
}

/** Those of the paths that are files or links in the commit, each with its row of `ls-tree`. Other folders are not read. */
export async function listFiles(mirror: Mirror, sha: string, paths: string[]): Promise<Map<string, string>> {
  const args = ["--literal-pathspecs", "ls-tree", "-r", "-z", sha, "--", ...(canBeNamed(paths) ? paths : [])];
  const listing = await mirror.cached(args, () => mirror.git(args));
  const wanted = new Set(paths);
  const rows = listing.split("\0").map((row) => [row.slice(row.indexOf("\t") + 1), row] as const);
  return new Map(rows.filter(([path]) => wanted.has(path)));
}

/** The paths of what is directly in these folders of the commit. A folder ends in `/`, and the root is empty. */
export async function listFolders(mirror: Mirror, sha: string, folders: string[]): Promise<string[]> {
  const below = folders.filter(Boolean);
  const scope = canBeNamed(below.map((folder) => folder.slice(0, -1))) ? [sha, "--", ".", ...below] : ["-r", sha];
  const args = ["--literal-pathspecs", "ls-tree", "-t", "--name-only", "-z", ...scope];
  const listing = await mirror.cached(args, () => mirror.git(args));
  const wanted = new Set(folders);
  return listing.split("\0").filter((path) => path && wanted.has(path.slice(0, path.lastIndexOf("/") + 1)));
}

/** Git's output as batches of whole rows, so that a large tree holds up no other work. */
export async function* streamRows(
  mirror: Mirror,
  args: string[],
  separator: "\0" | "\n",
  encoding: BufferEncoding = "utf8",
  input?: string,
): AsyncGenerator<string[]> {
  let rest = Buffer.alloc(0);
  for await (const chunk of mirror.stream(args, { input })) {
    const bytes = Buffer.concat([rest, chunk]);
    const end = bytes.lastIndexOf(separator) + 1;
    rest = bytes.subarray(end);
    yield bytes.toString(encoding, 0, end).split(separator).slice(0, -1);
  }
}

/** Null when the tree has no such file, or it is binary or too large. */
export async function readTextFile(mirror: Mirror, tree: string, path: string): Promise<string | null> {
  const oid = /^\d+ blob (\w+)/.exec((await listFiles(mirror, tree, [path])).get(path) ?? "")?.[1];
  if (!oid || Number(await mirror.git(["cat-file", "-s", oid])) > MAX_FILE_BYTES) return null;
  return decodeText(await mirror.bytes(["cat-file", "blob", oid]))?.text ?? null;
}
