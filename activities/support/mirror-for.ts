import type { RunScope } from "../../infra/db/runs.ts";
import { type Mirror, mirrorOf } from "../../infra/git/mirror.ts";
import type { Dependencies } from "./dependencies.ts";

/** This worker's mirror, holding the run's commits. An earlier step may have run on another worker. */
export async function mirrorFor(deps: Dependencies, { repository, run }: RunScope): Promise<Mirror> {
  const mirror = mirrorOf(deps.dataFolder, repository.id);
  await mirror.ensureCommits([run.headSha, run.baseSha], () => deps.remoteOf(repository));
  return mirror;
}
