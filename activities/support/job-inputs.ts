import { configForRun } from "../../domain/config/environment.ts";
import type { RepositoryConfig } from "../../domain/config/schema.ts";
import { withheldBy } from "../../domain/review/withheld.ts";
import type { RunScope } from "../../infra/db/runs.ts";
import { checkout } from "../../infra/git/checkout.ts";
import { cloneLayers } from "../../infra/git/clone-layers.ts";
import type { Mirror } from "../../infra/git/mirror.ts";
import { readRepositoryConfig } from "../../infra/git/read-guidance.ts";
import { changedEntries, namesOf } from "../../infra/git/tree-entries.ts";
import type { JailSpec } from "../../infra/jail/jail.ts";
import type { Dependencies } from "./dependencies.ts";

/** For a run that has no snapshot: its merge base, what changed, and the base branch's configuration. */
export async function readChange(mirror: Mirror, { run }: RunScope) {
  const mergeBase = (await mirror.findMergeBase(run.baseSha, run.headSha)) ?? run.baseSha;
  const entries = await changedEntries(mirror, mergeBase, run.headSha);
  const paths = entries.flatMap(namesOf);
  const config = await readRepositoryConfig(mirror, run.baseSha, paths, run.headSha);
  return { mergeBase, entries, paths, config: configForRun(config, run.config) };
}

/**
 * How to make a jail's clone, without the files that `config` excludes.
 * After a force-push the commit last reviewed may be gone, so it is offered only if it is here.
 */
export async function cloneFor(
  deps: Dependencies,
  mirror: Mirror,
  { run: { id, headSha } }: RunScope,
  { mergeBase, config }: { mergeBase: string; config: RepositoryConfig },
  reviewedSha: string | null = null,
): Promise<Pick<JailSpec, "checkout" | "cloneKey" | "layers"> & { cloneNote?: string }> {
  const [reviewed] = reviewedSha ? await mirror.kept([reviewedSha]) : [];
  const branches = { base: mergeBase, ...(reviewed && { reviewed }) };
  const withheld = withheldBy(config);
  return {
    checkout: (folder, signal) => checkout(mirror, folder, headSha, branches, withheld, signal),
    cloneKey: JSON.stringify([id, headSha, branches, withheld?.key]),
    ...(deps.keepsCheckouts && { layers: cloneLayers(mirror, headSha, branches, { withheld }) }),
    cloneNote: withheld?.note,
  };
}
