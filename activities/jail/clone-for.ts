import type { RepositoryConfig } from "../../domain/config/schema.ts";
import { withheldBy } from "../../domain/review/withheld.ts";
import type { RunScope } from "../../infra/db/runs.ts";
import { checkout } from "../../infra/git/checkout.ts";
import { cloneLayers } from "../../infra/git/clone-layers.ts";
import type { Dependencies } from "../support/dependencies.ts";
import { mirrorFor } from "../support/mirror-for.ts";
import type { Job } from "./job.ts";

/**
 * How to make an agent's clone, without the files that `config` excludes.
 * After a force-push the commit last reviewed may be gone, so it is offered only if it is here.
 */
export async function cloneFor(
  deps: Dependencies,
  context: RunScope,
  { base, config }: { base: string; config: RepositoryConfig },
  reviewedSha: string | null = null,
): Promise<Pick<Job, "checkout" | "layers" | "cloneNote">> {
  const mirror = await mirrorFor(deps, context);
  const [reviewed] = reviewedSha ? await mirror.kept([reviewedSha]) : [];
  const { headSha } = context.run;
  const branches = { base, ...(reviewed && { reviewed }) };
  const withheld = withheldBy(config);
  return {
    checkout: (folder) => checkout(mirror, folder, headSha, branches, withheld),
    ...(deps.keepsCheckouts && { layers: cloneLayers(mirror, headSha, branches, { withheld }) }),
    cloneNote: withheld?.note,
  };
}
