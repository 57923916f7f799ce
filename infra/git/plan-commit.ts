import type { RepositoryConfig } from "../../domain/config/schema.ts";
import { decodeText } from "../../domain/diff/text.ts";
import { isReadByRecipes } from "../../domain/environment/find-projects.ts";
import { digestsOf, type PlannedCommit } from "../../domain/environment/key.ts";
import { refuseWithheldRequirements } from "../../domain/environment/manifests.ts";
import { planEnvironment } from "../../domain/environment/plan.ts";
import { withheldBy } from "../../domain/review/withheld.ts";
import { blobsOf } from "./blobs.ts";
import { streamRows } from "./list-files.ts";
import type { Mirror } from "./mirror.ts";
import type { FileVersion } from "./tree-entries.ts";

export const MAX_MANIFEST_BYTES = 4_000_000;
/** For all of a commit's manifests. Those nearest the root are read first. */
export const MAX_TOTAL_BYTES = 32_000_000;

/** Plans a commit's environment from the files that its clone will hold. */
export async function planCommit(mirror: Mirror, commit: string, config: RepositoryConfig): Promise<PlannedCommit> {
  const withheld = withheldBy(config);
  const files = new Map<string, FileVersion>();
  for await (const rows of streamRows(mirror, ["ls-tree", "-r", "-z", commit], "\0")) {
    for (const row of rows) {
      const [, mode = "", oid = "", path] = /^(\d+) blob (\w+)\t(.+)/s.exec(row) ?? [];
      if (!path) continue;
      if (!withheld?.matches(path)) files.set(path, { mode, oid });
      else if (!config.environment?.setup) refuseWithheldRequirements(path, withheld.matches);
    }
  }
  const commitFiles = { paths: [...files.keys()], texts: await readManifests(mirror, files) };
  const plan = planEnvironment(commitFiles, config.environment ?? {});
  return { commit, plan, ...digestsOf(plan, (path) => files.get(path), withheld?.key) };
}

async function readManifests(mirror: Mirror, files: Map<string, FileVersion>): Promise<Map<string, string>> {
  const manifests = [...files].filter(([path]) => isReadByRecipes(path)).sort(([a], [b]) => a.length - b.length);
  const wanted = manifests.map(([, { oid }]) => ({ oid, maxBytes: MAX_MANIFEST_BYTES }));
  const texts = new Map<string, string>();
  let room = MAX_TOTAL_BYTES;
  for await (const { bytes, isCut } of blobsOf(mirror, wanted)) {
    room -= bytes.length;
    if (room < 0) break;
    texts.set(manifests[texts.size]?.[0] ?? "", isCut ? "" : (decodeText(bytes)?.text ?? ""));
  }
  return texts;
}
