import { join } from "node:path";
import { pathsAbove } from "../../domain/review/rules.ts";
import { withTemporaryFolder } from "../temporary-folder.ts";
import { listFiles } from "./list-files.ts";
import type { Mirror } from "./mirror.ts";

const ATTRIBUTES = ["linguist-generated", "gitlab-generated"];

const terminated = (items: string[]) => items.map((item) => `${item}\0`).join("");

/** The paths that the commit's own `.gitattributes` files mark as generated. */
export async function generatedPaths(mirror: Mirror, sha: string, paths: string[]): Promise<Set<string>> {
  const files = await listFiles(mirror, sha, pathsAbove(paths, [".gitattributes"]));
  if (files.size === 0) return new Set();
  return withTemporaryFolder(mirror.folder, async (folder) => {
    const env = { GIT_INDEX_FILE: join(folder, "index") };
    await mirror.git(["update-index", "-z", "--index-info"], { env, input: terminated([...files.values()]) });
    const input = terminated(paths);
    const output = await mirror.git(["check-attr", "--cached", "-z", "--stdin", ...ATTRIBUTES], { env, input });
    const rows = [...output.matchAll(/([^\0]*)\0[^\0]*\0([^\0]*)\0/g)];
    return new Set(rows.filter(([, , value]) => value === "set" || value === "true").map(([, path = ""]) => path));
  });
}
