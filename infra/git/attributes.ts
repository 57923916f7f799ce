import { pathsAbove } from "../../domain/review/rules.ts";
import { asInput } from "./git.ts";
import { listFiles } from "./list-files.ts";
import type { Mirror } from "./mirror.ts";

export type MarkedPaths = Record<"generated" | "binary" | "lfs", Set<string>>;

const ATTRIBUTES = ["linguist-generated", "gitlab-generated", "binary", "filter"];

/** What the commit's own `.gitattributes` files say about the paths. */
export async function markedPaths(mirror: Mirror, sha: string, paths: string[]): Promise<MarkedPaths> {
  const marked: MarkedPaths = { generated: new Set(), binary: new Set(), lfs: new Set() };
  const files = await listFiles(mirror, sha, pathsAbove(paths, [".gitattributes"]));
  if (files.size === 0) return marked;
  const output = await mirror.withIndex(async (env) => {
    await mirror.git(["update-index", "-z", "--index-info"], { env, input: asInput([...files.values()], "\0") });
    return mirror.git(["check-attr", "--cached", "-z", "--stdin", ...ATTRIBUTES], { env, input: asInput(paths, "\0") });
  });
  for (const [, path = "", name, value] of output.matchAll(/([^\0]*)\0([^\0]*)\0([^\0]*)\0/g)) {
    if (name === "filter") {
      if (value === "lfs") marked.lfs.add(path);
    } else if (value === "set" || value === "true") marked[name === "binary" ? name : "generated"].add(path);
  }
  return marked;
}
