import type { RunScope } from "../infra/db/runs.ts";
import { checkout } from "../infra/git/checkout.ts";
import { cloneLayers } from "../infra/git/clone-layers.ts";
import { type Mirror, mirrorOf } from "../infra/git/mirror.ts";
import type { JailSpec } from "../infra/jail/jail.ts";
import type { Dependencies } from "./dependencies.ts";

/** This worker's mirror, holding the run's commits. An earlier step may have run on another worker. */
export async function mirrorFor(deps: Dependencies, { repository, run }: RunScope): Promise<Mirror> {
  const mirror = mirrorOf(deps.dataFolder, repository.id);
  await mirror.ensureCommits([run.headSha, run.baseSha], () => deps.remoteOf(repository));
  return mirror;
}

/** How to make a jail's clone. After a force-push the commit last reviewed may be gone, so it is offered only if it is here. */
export async function cloneFor(
  deps: Dependencies,
  context: RunScope,
  { base }: { base: string },
  reviewedSha: string | null = null,
): Promise<Pick<JailSpec, "checkout" | "layers">> {
  const mirror = await mirrorFor(deps, context);
  const [reviewed] = reviewedSha ? await mirror.kept([reviewedSha]) : [];
  const { headSha } = context.run;
  const branches = { base, ...(reviewed && { reviewed }) };
  return {
    checkout: (folder) => checkout(mirror, folder, headSha, branches),
    ...(deps.keepsCheckouts && { layers: cloneLayers(mirror, headSha, branches) }),
  };
}
